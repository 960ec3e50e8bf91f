"""Many texts are read from their file in blocks, which must change no result."""

from dataclasses import replace

import h5py
import numpy as np
import pandas as pd

import simulated
from layershift import store
from layershift.assessment import neighbours, predictions


def test_stored_layers_in_small_blocks_give_the_tables_of_arrays(tmp_path, monkeypatch):
    old, (new, truth) = simulated.domain(200), simulated.domain(500, offset=0.8, seed=1)
    # The labelled rows recur among the new ones, and are left out.
    texts = simulated.texts_of("new", 500)
    texts[5:305:3] = simulated.texts_of("old", 100)
    labels = np.where(np.arange(500) % 7, -1, truth)
    monkeypatch.setattr(neighbours, "MOST_CANDIDATES", 300)
    expected = simulated.tables_of(old, (new, truth), labels, {"new": texts})
    assert expected["assessed"]["left_out"].item() == 100

    for module, name in ((predictions, "_BLOCK"), (neighbours, "_CHUNK"), (store, "_MOST_READ")):
        monkeypatch.setattr(module, name, 64)
    with h5py.File(tmp_path / "new.h5", "w") as file:
        file["mean"] = new.features
        stored = replace(new, features=[store.Layer(file["mean"], n) for n in range(3)])
        found = simulated.tables_of(old, (stored, truth), labels, {"new": texts})
    for name, table in expected.items():
        pd.testing.assert_frame_equal(found[name], table, atol=1e-5)
