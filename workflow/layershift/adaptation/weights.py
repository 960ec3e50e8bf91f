"""Measures of where the weights stand: spectral complexity, and the step that shows sharpness."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers.pytorch_utils import Conv1D


class SpectralComplexity(nn.Module):
    """Σ log ‖W‖₂ over a model's linear layers, by a power iteration that each call continues."""

    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        layers = [m for m in model.modules() if isinstance(m, nn.Linear | Conv1D)]
        self._matrices = [layer.weight for layer in layers]
        widths = [matrix.shape[1] for matrix in self._matrices]
        start = torch.randn(sum(widths), generator=torch.Generator().manual_seed(0))
        self.directions, self._widths = nn.Buffer(start.to(self._matrices[0])), widths
        self(iterations=50)

    def forward(self, iterations: int = 1) -> Tensor:
        logs = []
        with torch.autocast(self.directions.device.type, enabled=False):
            for matrix, right in zip(
                self._matrices, self.directions.split(self._widths), strict=True
            ):
                with torch.no_grad():
                    for _ in range(iterations):
                        right.copy_(functional.normalize(matrix.T @ (matrix @ right), dim=0))
                logs.append((matrix @ right.clone()).norm().clamp(min=1e-12).log())
        return torch.stack(logs).sum()


@contextlib.contextmanager
def shifted(parameters: Sequence[Tensor], steps: Iterable[Tensor]) -> Iterator[None]:
    """Move the weights, and afterwards put them back exactly."""
    originals = [parameter.detach().clone() for parameter in parameters]
    with torch.no_grad():
        for parameter, step in zip(parameters, steps, strict=True):
            parameter.add_(step)
    try:
        yield
    finally:
        with torch.no_grad():
            for parameter, original in zip(parameters, originals, strict=True):
                parameter.copy_(original)


def sam_perturbation(model: nn.Module, rho: float) -> contextlib.AbstractContextManager[None]:
    """The weights moved by ρ g / ‖g‖, for the gradient g that they hold."""
    pairs = [(p, p.grad) for p in model.parameters() if p.grad is not None]
    norm = nn.utils.get_total_norm([gradient for _, gradient in pairs]).clamp(min=1e-12)
    return shifted([p for p, _ in pairs], [rho * gradient / norm for _, gradient in pairs])
