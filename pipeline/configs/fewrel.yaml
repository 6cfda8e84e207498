# FewRel 1.0 (Han et al. 2018). Its test set was never released, so val_wiki serves as one, and
# the validation relations come out of the training file.
data:
  train: https://raw.githubusercontent.com/thunlp/FewRel/master/data/train_wiki.json
  test: https://raw.githubusercontent.com/thunlp/FewRel/master/data/val_wiki.json
  relations: https://raw.githubusercontent.com/thunlp/FewRel/master/data/pid2name.json
  val_relations: 10
eval:
  settings: [5-1, 5-5, 10-1, 10-5]
