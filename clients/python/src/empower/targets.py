"""The targets of the paper's bonus network."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def episode_max_targets(
    empowerment: ArrayLike, last_rows: ArrayLike, baseline: float = 0.0
) -> NDArray[np.float32]:
    """For each row, the highest Ê in its whole episode, earlier rows included, minus `baseline`.

    Episodes lie end to end, and `last_rows` is true on the last row of each; the final episode need
    not be marked. Give each episode's final observation a row too. The paper's baseline is the
    dataset's mean, `Client.info().mean_empowerment`.
    """
    values = np.asarray(empowerment, np.float32)
    last = np.asarray(last_rows, bool)
    if values.ndim != 1 or last.shape != values.shape:
        raise ValueError(f"expected two vectors of one length, not {values.shape} and {last.shape}")
    if len(values) == 0:
        return values
    starts = np.flatnonzero(np.concatenate([[True], last[:-1]]))
    maxima = np.maximum.reduceat(values, starts) - np.float32(baseline)
    return np.repeat(maxima, np.diff(starts, append=len(values)))
