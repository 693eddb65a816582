"""Saves an untrained ECAPA in SpeechBrain's format, laid out like speechbrain/spkrec-ecapa-voxceleb.

`python -m tests.support.ecapa FOLDER` saves one of the real size, which costs as much to run as the trained one.
"""

import sys
from pathlib import Path

# As on the hub, the recipe names its repository and not the folder that it lies in.
RECIPE = """\
pretrained_path: speechbrain/spkrec-ecapa-voxceleb

compute_features: !new:speechbrain.lobes.features.Fbank
    n_mels: 80
mean_var_norm: !new:speechbrain.processing.features.InputNormalization
    norm_type: sentence
    std_norm: False
embedding_model: !new:speechbrain.lobes.models.ECAPA_TDNN.ECAPA_TDNN
    input_size: 80
    channels: [{width}, {width}, {width}, {width}, {joined}]
    kernel_sizes: [5, 3, 3, 3, 1]
    dilations: [1, 2, 3, 4, 1]
    attention_channels: {attention}
    lin_neurons: 192
    {option}
classifier: !new:speechbrain.lobes.models.ECAPA_TDNN.Classifier
    input_size: 192
    out_neurons: {speakers}

modules:
    compute_features: !ref <compute_features>
    mean_var_norm: !ref <mean_var_norm>
    embedding_model: !ref <embedding_model>
    classifier: !ref <classifier>

pretrainer: !new:speechbrain.utils.parameter_transfer.Pretrainer
    loadables:
        embedding_model: !ref <embedding_model>
        classifier: !ref <classifier>
    paths:
        embedding_model: !ref <pretrained_path>/embedding_model.ckpt
        classifier: !ref <pretrained_path>/classifier.ckpt
"""


def save_ecapa(folder, *, real_size=False, seed=0, option=""):
    """Returns the folder, which `speaker.model` can name. `option` is one more line of the network's recipe."""
    import torch
    from hyperpyyaml import load_hyperpyyaml

    width, attention, speakers = (1024, 128, 7205) if real_size else (32, 16, 4)
    recipe = RECIPE.format(width=width, joined=3 * width, attention=attention, speakers=speakers, option=option)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "hyperparams.yaml").write_text(recipe)
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        parts = load_hyperpyyaml(recipe)
    for name in ("embedding_model", "classifier"):
        torch.save(parts[name].state_dict(), folder / f"{name}.ckpt")
    return folder


if __name__ == "__main__":
    print(save_ecapa(Path(sys.argv[1]), real_size=True))
