"""Writes trajectories.json, against which the update rules are tested.

PyTorch is no dependency of the course. To run this, install it in an environment of its own:
`pip install torch && python tests/optimize/pytorch/record.py`. It uses nothing of course_lib.
"""

import json
from pathlib import Path

# Three features of very different sizes, the last of them sparse. Batches are 3, 3 and 1 rows.
X = [[1, 0.02, 0], [-2, 0.01, 0], [0.5, -0.03, 0], [1.5, 0, 40], [-1, 0.05, 0], [3, -0.02, 0]]
X += [[-0.5, 0.04, -25]]
Y, START, L2, BATCH_SIZE, EPOCHS = [1, 0, 0, 1, 1, 0, 1], [0.3, -0.2, 0], 0.01, 3, 8

# The rule, its step size and settings; then PyTorch's class and its names for those settings.
CASES = [
    ("plain", 0.01, {}, "SGD", {}),
    ("momentum", 0.002, {}, "SGD", {"momentum": 0.9}),
    ("momentum", 0.002, {"inertia": 0.5}, "SGD", {"momentum": 0.5}),
    ("adagrad", 0.1, {}, "Adagrad", {}),
    ("adagrad", 0.1, {"tiny": 0.01}, "Adagrad", {"eps": 0.01}),
    ("adadelta", 1.0, {}, "Adadelta", {}),
    ("adadelta", 0.5, {"decay": 0.6, "tiny": 1e-3}, "Adadelta", {"rho": 0.6, "eps": 1e-3}),
    ("rmsprop", 0.01, {}, "RMSprop", {}),
    ("rmsprop", 0.01, {"decay": 0.7, "tiny": 1e-3}, "RMSprop", {"alpha": 0.7, "eps": 1e-3}),
    ("adam", 0.05, {}, "Adam", {}),
    ("adam", 0.05, {"inertia": 0.5, "decay": 0.8}, "Adam", {"betas": (0.5, 0.8)}),
]


def main():
    import torch

    torch.set_default_dtype(torch.float64)
    features, labels, runs = torch.tensor(X), torch.tensor(Y, dtype=torch.float64), []
    for rule, step_size, settings, name, options in CASES:
        beta, path = torch.tensor(START, requires_grad=True), []
        optimiser = getattr(torch.optim, name)([beta], lr=step_size, **options)
        for rows in EPOCHS * torch.arange(len(Y)).split(BATCH_SIZE):
            optimiser.zero_grad()
            scores = features[rows] @ beta
            fit = torch.nn.functional.binary_cross_entropy_with_logits(scores, labels[rows])
            (fit + L2 / 2 * beta @ beta).backward()
            optimiser.step()
            path.append(beta.tolist())
        runs.append({"rule": rule, "step_size": step_size, "settings": settings, "path": path})
    made_by = f"record.py, with PyTorch {torch.__version__} in float64"
    text = json.dumps({"made_by": made_by, "runs": runs})
    Path(__file__).with_name("trajectories.json").write_text(text + "\n", "utf-8")


if __name__ == "__main__":
    main()
