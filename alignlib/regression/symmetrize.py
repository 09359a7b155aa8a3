"""Combining the coefficients of the two directions."""

import numpy as np
from scipy import sparse

from alignlib.regression.inputs import Matrix, checked


def symmetrize(H: Matrix, R: Matrix) -> np.ndarray | sparse.csr_array:
    """The geometric mean ``sqrt(H * R^T)``, entry by entry, after clipping both at zero.

    A pair of features keeps a weight only if each helps to predict the other.

    Parameters
    ----------
    H : array or sparse matrix of shape (N_Y, N_X)
        Coefficients that predict Y from X.
    R : array or sparse matrix of shape (N_X, N_Y)
        Coefficients that predict X from Y.

    Returns
    -------
    array of shape (N_Y, N_X)
        A ``scipy.sparse.csr_array`` if either argument is sparse, else a NumPy array.
    """
    H, R = checked("H", H), checked("R", R)
    if H.shape != R.shape[::-1]:
        raise ValueError(f"R must have shape {H.shape[::-1]}, the reverse of H's, not {R.shape}")
    if sparse.issparse(H) or sparse.issparse(R):
        return _root(H).multiply(_root(R.T))
    product = np.maximum(H, 0)
    product *= R.T
    return np.sqrt(np.maximum(product, 0, out=product), out=product)


def _root(matrix: Matrix) -> sparse.csr_array:
    """The square root of the positive part."""
    root = sparse.csr_array(matrix, copy=True)
    root.sum_duplicates()
    root.data = np.sqrt(np.maximum(root.data, 0))
    return root
