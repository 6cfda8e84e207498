# Optuna's TPE proposes tune.trials settings, and ASHA stops the laggards.
model.objects: {low: 1, high: 5}
model.curvature: {low: 0.01, high: 10.0, log: true}
train.lr: {low: 1.0e-5, high: 2.0e-4, log: true}
