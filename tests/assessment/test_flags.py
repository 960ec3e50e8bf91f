"""What the command refuses before it reads a text."""

import json

import pytest

from layershift import InputError
from layershift.cli.classifiers import Classifier, checked_task


@pytest.mark.parametrize(
    ("config", "task", "message"),
    [
        ({"is_encoder_decoder": True}, "single_label", "is an encoder-decoder"),
        ({"model_type": "t5", "is_encoder_decoder": False}, "single_label", "an encoder-decoder"),
        ({"architectures": ["BertForTokenClassification"]}, "word_tags", "--train is for"),
    ],
)
def test_a_model_that_cannot_be_trained_is_refused_by_its_config(write, config, task, message):
    classifiers = [Classifier(str(write("config.json", json.dumps(config)).parent))]
    assert checked_task(classifiers, None, train=False, zero_shot=False) == task
    with pytest.raises(InputError, match=message):
        checked_task(classifiers, None, train=True, zero_shot=False)
