# GM_GEN's test-time fine-tuning, beside the rate of its encoder.
model.name: [gm-gen]
model.options.finetune_lr: {low: 0.01, high: 3.0, log: true}
model.options.finetune_steps: {low: 1, high: 10}
train.lr: {low: 1.0e-5, high: 2.0e-4, log: true}
