"""A workspace whose tasks go through pickle, as they must for a cluster."""

import pickle
from concurrent.futures import ThreadPoolExecutor

from topicbtg.models.store.workspace import Workspace

PLENTY = 10**9


class PicklingExecutor(ThreadPoolExecutor):
    def submit(self, task, /, *arguments):
        task, arguments = pickle.loads(pickle.dumps((task, arguments)))
        return super().submit(task, *arguments)


def workspace(scratch, memory=PLENTY, threads=2):
    return Workspace(PicklingExecutor(threads), threads, threads, memory, scratch)
