# For your own data: mfshve run default data.train=rows.csv
eval:
  settings: [5-1]
