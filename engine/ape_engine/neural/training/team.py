"""The processes that `torchrun` started for one run. Without it, the team is this process alone."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

import torch
from torch import distributed

from ape_engine.neural.devices import find_device

_PATIENCE = timedelta(hours=12)  # the others wait while the leader prepares a large corpus


@dataclass(frozen=True, slots=True)
class Team:
    device: torch.device
    rank: int = 0
    size: int = 1

    @property
    def is_leader(self) -> bool:
        """Only the leader validates, writes and speaks."""
        return self.rank == 0

    def sum(self, value: float) -> float:
        """Over all members, each of which waits here for the others."""
        if self.size == 1:
            return value
        total = torch.tensor(float(value), device=self.device)
        distributed.all_reduce(total)
        return total.item()


@contextmanager
def joined(device_name: str) -> Iterator[Team]:
    if int(os.environ.get("WORLD_SIZE", "1")) == 1:
        yield Team(find_device(device_name))
        return
    device = find_device(device_name, int(os.environ.get("LOCAL_RANK", "0")))
    if device.type == "mps":  # it has no collective operations
        device = torch.device("cpu")
    backend = "nccl" if device.type == "cuda" and distributed.is_nccl_available() else "gloo"
    distributed.init_process_group(backend, timeout=_PATIENCE)
    try:
        yield Team(device, distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()
