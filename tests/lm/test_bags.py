import numpy as np
import torch
from torch.nn import functional

from mlm_clwe.lm.bags import keep_chances, other_words
from tests.lm.tiny import TEXT, losses_of, make_model


def test_a_bag_holds_the_rest_of_its_own_sentence():
    bags = other_words(torch.eye(4), torch.tensor([0, 0, 2, 0]), 3, 0.75)
    assert (bags > 0).tolist() == [[0, 1, 0, 1], [1, 0, 0, 1], [0, 0, 0, 0], [1, 1, 0, 0]]


def test_only_common_words_are_thinned():
    np.testing.assert_allclose(keep_chances(np.array([9990, 10]), 1e-3), [0.0316, 1, 0], atol=1e-4)


def test_training_adds_the_bag_loss_as_defined():
    model = make_model(dropout=0, embedding_dropout=0, negatives=0, anchor_rate=0, bag_weight=2)
    model.collator.bag_chances = [np.ones_like(chances) for chances in model.collator.bag_chances]
    added = losses_of(model.train()) - losses_of(model.eval())
    for language, text in enumerate(TEXT):
        classes, expected = model.table(model.table.classes[language]), 0
        for sentence in text:
            vectors = model.table(model.table.first[language] + np.array(sentence))
            bags = (vectors.sum(0) - vectors) / max(len(sentence) - 1, 1) ** 0.75
            logits = bags @ classes.T + model.biases[language] / 2
            targets = torch.tensor(sentence).clamp(max=model.sizes[language])
            expected += 2 * functional.cross_entropy(logits, targets, reduction="sum")
        torch.testing.assert_close(added[language], expected, atol=1e-3, rtol=1e-4)
