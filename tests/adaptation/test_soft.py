import pytest
import torch
from torch.nn.functional import normalize, one_hot

from layershift.adaptation.objectives.soft import MATCHINGS, soft_loss

pytestmark = pytest.mark.parametrize("matching", MATCHINGS)

# Six unrelated tokens, and a near-synonym of the first.
EMBEDDINGS = normalize(torch.cat([torch.eye(6), torch.tensor([[3.0, 0, 0, 0, 0, 1]])])).double()
REFERENCE, UNRELATED, SYNONYM = torch.tensor([0, 1, 2, 3]), 4, 6


def loss(tokens, matching):
    return float(
        soft_loss(one_hot(torch.tensor(tokens), 7).double(), REFERENCE, EMBEDDINGS, matching)
    )


def test_the_reference_scores_zero_in_any_order(matching):
    assert loss([0, 1, 2, 3], matching) == pytest.approx(0, abs=1e-9)
    assert loss([3, 1, 0, 2], matching) == pytest.approx(0, abs=1e-9)


def test_a_near_synonym_costs_less_than_an_unrelated_word(matching):
    assert 0 < loss([SYNONYM, 1, 2, 3], matching) < 0.1 * loss([UNRELATED, 1, 2, 3], matching)


def test_repeating_one_right_word_is_costly(matching):
    assert loss([0, 0, 0, 0], matching) > 0.35


def test_the_gradient_matches_finite_differences(matching):
    logits = torch.randn(3, 7, generator=torch.Generator().manual_seed(0)).double().requires_grad_()
    assert torch.autograd.gradcheck(
        lambda x: soft_loss(x.softmax(-1), REFERENCE, EMBEDDINGS, matching), logits, atol=1e-4
    )
