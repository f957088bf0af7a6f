"""Threads that stand in for the ranks of a job."""

import threading
from concurrent.futures import ThreadPoolExecutor

from twistate import Checkpoint, Series


def on_ranks(count, folder, job):
    """Each rank's future, from a thread with a Series of its own."""
    meeting, offered = threading.Barrier(count, timeout=60), [None] * count

    def run(rank):
        def all_gather(mine):
            offered[rank] = mine
            meeting.wait()
            gathered = list(offered)
            meeting.wait()
            return gathered

        return job(Series(folder, rank=rank, ranks=count, all_gather=all_gather))

    with ThreadPoolExecutor(count) as pool:
        return [pool.submit(run, rank) for rank in range(count)]


def save_on(count, folder, step, arrays_of):
    def job(series):
        series.save(step, Checkpoint(arrays=arrays_of(series.share(10))))

    for rank in on_ranks(count, folder, job):
        rank.result()
