"""Makes one update after another to a model's weights."""

import math
from collections.abc import Iterator, Sequence
from contextlib import nullcontext

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from ape_engine.neural.architecture import PAD
from ape_engine.neural.batches import Batch
from ape_engine.neural.devices import number_type
from ape_engine.neural.folder import Weights
from ape_engine.neural.model import Model
from ape_engine.neural.training.objective import Objective, Share
from ape_engine.neural.training.settings import Machine, Settings
from ape_engine.neural.training.team import Team

_CPU_PASS, _GPU_PASS = 2_000, 8_000  # pieces
_MOMENTS = "step", "exp_avg", "exp_avg_sq"


def model_state(model: Model) -> dict[str, Tensor]:
    """A learner's state before its first update."""
    return {f"model/{name}": value for name, value in model.state_dict().items()}


class Learner:
    def __init__(self, model: Model, settings: Settings, machine: Machine, team: Team) -> None:
        self.model, self._seed, self._clip, self._team = model, settings.seed, settings.clip, team
        self._type = number_type(team.device, machine.precision)
        self._pass = machine.pass_pieces or (_CPU_PASS if team.device.type == "cpu" else _GPU_PASS)
        self._objective: nn.Module = Objective(model, settings)
        if team.size > 1:
            self._objective = DistributedDataParallel(self._objective, broadcast_buffers=False)
        self._adam = torch.optim.Adam(model.parameters(), betas=(0.9, 0.98), eps=1e-9, fused=True)
        self._scaler = torch.amp.GradScaler(team.device.type, enabled=self._type == torch.float16)

    def update(self, parts: Sequence[Batch], step: int, rate: float) -> float:
        """The mean loss of a piece. If that is not a number, the weights stay as they were."""
        pieces = sum(int((part.pe != PAD).sum()) for part in parts)
        shares = list(self._shares(parts, step))
        # A process with no rows of its own must still take part in the exchange of gradients.
        weight = 1 / pieces if shares else 0.0
        shares = shares or [Share(parts[0], range(1), 0)]
        self._adam.zero_grad()
        total = sum(self._learn(share, weight, share is shares[-1]) for share in shares)
        loss = self._team.sum(float(total))
        gradients = [parameter.grad for parameter in self.model.parameters() if parameter.grad is not None]
        # In float16 an overflow is routine: the scaler skips that step.
        if not (
            math.isfinite(loss)
            and (self._scaler.is_enabled() or nn.utils.get_total_norm(gradients).isfinite())
        ):
            return math.nan
        if self._clip:
            self._scaler.unscale_(self._adam)
            nn.utils.clip_grad_norm_(self.model.parameters(), self._clip)
        self._adam.param_groups[0]["lr"] = rate
        self._scaler.step(self._adam)
        self._scaler.update()
        return loss

    def _learn(self, share: Share, weight: float, is_last: bool) -> Tensor:
        shared = self._objective if isinstance(self._objective, DistributedDataParallel) else None
        with shared.no_sync() if shared and not is_last else nullcontext():
            with torch.autocast(self._team.device.type, self._type, enabled=self._type != torch.float32):
                loss: Tensor = self._objective(share) * weight
            # DistributedDataParallel takes the mean of the gradients, and we want their sum.
            self._scaler.scale(loss * self._team.size).backward()  # type: ignore[no-untyped-call]
        return loss.detach()

    def _shares(self, parts: Sequence[Batch], step: int) -> Iterator[Share]:
        """This process's stretch of the parts, laid end to end, in passes that fit the memory."""
        rank, size = self._team.rank, self._team.size
        for number, part in enumerate(parts):
            seed = int(np.random.SeedSequence([self._seed, step, number]).generate_state(1)[0])
            count = len(part.pe)
            first, stop = (
                min(max(count * (member * len(parts) - number * size) // size, 0), count)
                for member in (rank, rank + 1)
            )
            passes = min(math.ceil((stop - first) * part.pe.shape[1] / self._pass), stop - first)
            for turn in range(passes):
                yield Share(
                    part, range(*(first + (stop - first) * n // passes for n in (turn, turn + 1))), seed
                )

    def state(self) -> dict[str, Tensor]:
        state = model_state(self.model)
        for name, parameter in self.model.named_parameters():
            state |= {f"{moment}/{name}": value for moment, value in self._adam.state[parameter].items()}
        if scaler := self._scaler.state_dict():
            state["scaler"] = torch.tensor([scaler["scale"], scaler["_growth_tracker"]], dtype=torch.float64)
        return state

    def restore(self, state: Weights) -> None:
        self.model.load_state_dict({name: state[f"model/{name}"] for name in self.model.state_dict()})
        moments = {
            number: {moment: state[f"{moment}/{name}"] for moment in _MOMENTS}
            for number, (name, _) in enumerate(self.model.named_parameters())
            if f"step/{name}" in state
        }
        self._adam.load_state_dict(self._adam.state_dict() | {"state": moments})
        if "scaler" in state and (scaler := self._scaler.state_dict()):
            scale, growth = state["scaler"].tolist()
            self._scaler.load_state_dict(scaler | {"scale": scale, "_growth_tracker": int(growth)})
