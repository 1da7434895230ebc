"""A linear support vector machine for dense features.

It has the same optimum as scikit-learn's `LinearSVC`, which treats every matrix as sparse and
rereads it for each class, and is therefore many times slower on topic proportions.
"""

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import minimize


def fit_svm(features: np.ndarray, class_ids: np.ndarray) -> np.ndarray:
    """Fit one-vs-rest classifiers with the squared hinge loss and C = 1.

    Returns weights of shape (features + 1, classes), whose last row is the intercepts.
    """
    design = np.column_stack([features, np.ones(len(features))])
    signs = np.where(class_ids[:, None] == np.arange(class_ids.max() + 1), 1.0, -1.0)
    class_count = signs.shape[1]
    # Preconditioning makes the initial Hessian the identity, so L-BFGS needs few iterations.
    identity = np.eye(design.shape[1])
    preconditioner = solve_triangular(cholesky(identity + 2 * design.T @ design), identity)

    def compute_loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        weights = preconditioner @ parameters.reshape(-1, class_count)
        slack = np.maximum(1 - signs * (design @ weights), 0)
        gradient = preconditioner.T @ (weights - 2 * (design.T @ (signs * slack)))
        return float(np.vdot(weights, weights) / 2 + np.vdot(slack, slack)), gradient.ravel()

    initial = np.zeros(design.shape[1] * class_count)
    result = minimize(compute_loss_and_gradient, initial, jac=True, method="L-BFGS-B")
    return preconditioner @ result.x.reshape(-1, class_count)
