"""Every model gives the CPU's result on another device. The data is the demo's, and synthetic."""

import numpy as np
import pytest
import torch

from pivot_analysis.classifiers import fit
from pivot_analysis.classifiers import settings as baselines
from pivot_analysis.corpus.corpus import Corpus
from pivot_analysis.transfer import rewriter
from pivot_analysis.transfer.run import run_transfer
from pivot_analysis.transfer.settings import get_settings
from pivot_analysis.transfer.training import build_learner, train
from pivot_analysis.transfer.training_set import TrainingSet

# A GPU draws other random numbers than the CPU, so what is compared closely has no noise.
NO_NOISE = {"dropout": 0, "critic_dropout": 0, "content_noise": 0}
BRIEF = {"epochs": 2, "warmup_epochs": 1, "epoch_steps": 2, "checks_per_epoch": 1, "gate": 9}
BRIEF |= {"dev_sentences": 8, "test_sentences": 8, "batch_size": 16}
NARROW = {"embedding_size": 16, "style_size": 8, "content_size": 16, "attention_size": 8}


@pytest.fixture(scope="module")
def corpus(generated):
    def split(name):
        lines = {p.suffix: p.read_text().splitlines() for p in generated.train.glob(f"{name}.*")}
        rows = [(text, label[1:]) for label in sorted(lines) for text in lines[label]]
        return tuple(map(list, zip(*rows, strict=True)))

    return Corpus.from_texts({name: split(name) for name in ("train", "dev", "test")})


def test_the_simulated_gpu_refuses_what_a_real_one_refuses(simulated):
    layer, here = torch.nn.Linear(2, 2).to(simulated), torch.ones(2)
    there = layer(here.to(simulated)).detach()
    assert (there.device, there[:1].device, there.cpu().device) == (
        simulated,
        simulated,
        here.device,
    )
    for mistake in (lambda: layer(here), lambda: there + torch.arange(2), lambda: here[there > 0]):
        with pytest.raises(RuntimeError, match="two devices"):
            mistake()
    with pytest.raises(TypeError, match="NumPy"):
        there.numpy()


@pytest.mark.parametrize("recipe", ["converged", "authors"])
@pytest.mark.parametrize("model", ["logistic", "cnn"])
def test_baseline(corpus, on_both, monkeypatch, model, recipe):
    overrides = {"epochs": 2, "min_steps": 10, "learning_rate": 0.01}
    overrides |= {"dropout": 0, "dimensions": 32} if model == "cnn" else {}
    settings = baselines.get_settings(model, recipe, overrides)

    def trained(device):
        monkeypatch.setattr(fit, "choose_device", lambda name: device)
        result = fit.fit_baseline(corpus, settings)
        assert result.model.device.type == device.type
        assert model == "cnn" or len(result.weight_table())
        return result

    cpu, other = on_both(trained)
    assert cpu.accuracy["test"] > 0.75
    assert np.mean(cpu.predictions["test"] == other.predictions["test"]) > 0.97


@pytest.mark.parametrize("size", ["small", "paper"])
@pytest.mark.parametrize("model", ["cg", "ca"])
def test_transfer_losses(corpus, device, on_both, model, size):
    """A real GPU takes the models at full width, the paper's under mixed precision."""
    widths, steps = ({}, 10) if device.type == "cuda" else (NARROW, 2)
    settings = get_settings(model, size, **NO_NOISE, **widths, gate=9)
    data = TrainingSet.from_corpus(corpus, settings)

    def losses(device):
        learner = build_learner(data, settings, device)
        with torch.autocast(device.type, torch.float16, enabled=learner.mixed):
            first = learner.update(0, settings.style_weight, settings.temperature)
            later = [learner.update(step, 0, 1)["reconstruction"] for step in range(1, steps)]
        return first, later

    (first, later), (other_first, other_later) = on_both(losses)
    assert other_first["reconstruction"] == pytest.approx(first["reconstruction"], rel=0.01)
    assert other_first == pytest.approx(first, rel=0.25)  # these have Gumbel noise
    assert other_later == pytest.approx(later, rel=0.1)


@pytest.mark.parametrize("model", ["cg", "ca"])
def test_a_run_resumes_and_rewrites_as_on_the_cpu(
    corpus, device, on_both, tmp_path, monkeypatch, model
):
    settings = get_settings(model, **BRIEF, **NARROW, mixed_precision=True)

    def interrupt(check, steps):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(TrainingSet.from_corpus(corpus, settings), settings, tmp_path, device, interrupt)
    said = []
    run_transfer(corpus, settings, tmp_path, device, said.append).rewriter.save(tmp_path / "model")
    assert said[0].startswith("step 4/4")
    texts = corpus.decode(corpus.test.sentences)[:20]

    def rewrites(device):
        monkeypatch.setattr(rewriter, "choose_device", lambda name: device)
        loaded = rewriter.Rewriter.load(tmp_path / "model")
        return [text for beam in (1, 3) for text in loaded.rewrite(texts, "positive", beam=beam)]

    cpu, other = on_both(rewrites)
    assert any(cpu) and np.mean(np.array(cpu) == np.array(other)) >= 0.9
