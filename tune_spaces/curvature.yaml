# 0 is the Euclidean limit.
model.curvature: [0, 0.1, 0.5, 1, 2, 5]
