"""Rows a second that Reverb samples in batches of 256, as JSON.

Its server is in this process, which lets it skip gRPC.
"""

import json
import os
import sys

import numpy as np
import reverb
import tensorflow as tf

from timing import seconds_for

WIDTH = 29 + 8 + 4 + 1  # As in one of our rows, but with no goals to draw.

table = reverb.Table(
    "rows",
    reverb.selectors.Uniform(),
    reverb.selectors.Fifo(),
    max_size=10**6,
    rate_limiter=reverb.rate_limiters.MinSize(1),
    signature={"row": tf.TensorSpec([WIDTH], tf.float32)},
)
server = reverb.Server([table])
address = f"127.0.0.1:{server.port}"
with reverb.Client(address).trajectory_writer(1) as writer:
    for row in np.random.default_rng(0).random((20_000, WIDTH), np.float32):
        writer.append({"row": row})
        writer.create_item("rows", 1, {"row": writer.history["row"][-1]})
        writer.flush(block_until_num_items=50)


def rate(workers: int) -> float:
    dataset = reverb.TrajectoryDataset.from_table_signature(address, "rows", 2048, workers)
    batches = iter(dataset.batch(256).prefetch(8))
    return 256 * 50 / seconds_for(lambda: [next(batches) for _ in range(50)], 2)


print(json.dumps({"rows": max(rate(1), rate(2))}))
sys.stdout.flush()
os._exit(0)  # Its server waits for the datasets' streams otherwise.
