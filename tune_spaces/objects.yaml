# Figure 5 of the MFS-HVE paper. A space of lists alone is a grid, and every trial runs to its end.
model.objects: [1, 2, 3, 4, 5]
