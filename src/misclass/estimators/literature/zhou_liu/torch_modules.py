"""Fitted networks as torch modules. Only `to_torch` imports this, since torch is optional and slow to load."""

from collections.abc import Iterable
from typing import cast

import torch
from torch import Tensor, nn

from misclass._utils.aliases import TableLike
from misclass._utils.arrays import Array
from misclass.data.features.design import Design
from misclass.data.features.encoder import Encoder
from misclass.errors import MisclassError
from misclass.learners.neural import Neural


class TableModule(nn.Module):
    """A module from a table's features, of shape (n_rows, n_features), to class probabilities.

    Attributes
    ----------
    encoder : Encoder
        The training table's columns.
    """

    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.encoder = encoder

    def encode(self, X: TableLike) -> Tensor:
        """Turn a table into this module's input.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_rows, n_columns)
            The rows, as for `predict`.

        Returns
        -------
        Tensor of shape (n_rows, n_features)
            Numbers as they are, categories as codes, and NaN for missing values; on the module's device.
        """
        features = self.encoder.encode(self.encoder.align(X))
        return torch.tensor(features, device=next(self.parameters()).device)


class NetworkModule(TableModule):
    """One network.

    Attributes
    ----------
    inputs : Inputs
        Fills in missing values, scales numbers and codes categories one-hot. It has nothing to train.
    layers : torch.nn.Sequential
        The linear layers with the hidden activations between them.
    logistic_outputs : bool
        Whether the outputs are logistic units that are divided by their sum, and not a softmax.
    log_correction : Tensor
        Added to the outputs' logarithms, which moves them to the base rates; 0 without any.
    """

    log_correction: Tensor

    def __init__(self, neural: Neural, encoder: Encoder, correction: Array | float = 1.0) -> None:
        super().__init__(encoder)
        self.register_buffer("log_correction", torch.tensor(correction, dtype=torch.float64).log())
        network = neural.network
        self.inputs = Inputs(cast(Design, neural.design), len(encoder.features))
        self.logistic_outputs = network.logistic_outputs

        *hidden_layers, output_layer = network.layers
        activation = nn.Sigmoid if network.activation == "logistic" else nn.ReLU
        self.layers = nn.Sequential()
        for layer in hidden_layers:
            self.layers.append(_linear(layer))
            self.layers.append(activation())
        self.layers.append(_linear(output_layer))

    def logits(self, x: Tensor) -> Tensor:
        """Give the output units' weighted sums, for a loss of your own."""
        return self.layers(self.inputs(x))

    def forward(self, x: Tensor) -> Tensor:
        """Give the outputs, divided by their sum."""
        logits = self.logits(x)
        log_outputs = nn.functional.logsigmoid(logits) if self.logistic_outputs else logits
        return (log_outputs + self.log_correction).softmax(dim=1)


class SoftEnsembleModule(TableModule):
    """The mean of several networks' outputs.

    Attributes
    ----------
    members : torch.nn.ModuleList
        For each bag, its over-sampled, under-sampled and cost-blind network.
    """

    def __init__(self, members: Iterable[NetworkModule], encoder: Encoder) -> None:
        super().__init__(encoder)
        self.members = nn.ModuleList(members)

    def forward(self, x: Tensor) -> Tensor:
        """Give the mean output."""
        return torch.stack([member(x) for member in self.members]).mean(dim=0)


class HardEnsembleModule(SoftEnsembleModule):
    """The shares of several networks' votes. A vote has no gradient, so train the `members` one by one."""

    preference: Tensor  # the classes in the order in which they win ties

    def __init__(self, members: Iterable[NetworkModule], encoder: Encoder, preference: Array) -> None:
        super().__init__(members, encoder)
        self.register_buffer("preference", torch.tensor(preference))

    def forward(self, x: Tensor) -> Tensor:
        """Give each class's share of the votes."""
        outputs = torch.stack([member(x) for member in self.members])
        votes = self.preference[outputs[:, :, self.preference].argmax(dim=2)]
        return nn.functional.one_hot(votes, len(self.preference)).to(outputs.dtype).mean(dim=0)


class Inputs(nn.Module):
    """What `Design.matrix` does for the plain design."""

    # For each number.
    numeric: Tensor
    means: Tensor
    origins: Tensor
    units: Tensor
    # For each one-hot column: the feature that it reads, the code that it marks, and the code of a missing value.
    sources: Tensor
    codes: Tensor
    missing_codes: Tensor

    def __init__(self, design: Design, n_features: int) -> None:
        super().__init__()
        self.n_features = n_features
        self.limit = design.limit
        self.width = design.width

        origins, units = design.scaling
        self.register_buffer("numeric", torch.tensor(design.numeric))
        self.register_buffer("means", torch.tensor(design.means))
        self.register_buffer("origins", torch.tensor(origins))
        self.register_buffer("units", torch.tensor(units))

        features, widths, missing_codes = torch.tensor(design.nominal).T
        first_columns = widths.cumsum(dim=0) - widths
        self.register_buffer("sources", features.repeat_interleave(widths))
        self.register_buffer("codes", torch.arange(len(self.sources)) - first_columns.repeat_interleave(widths))
        self.register_buffer("missing_codes", missing_codes.repeat_interleave(widths))

    def forward(self, x: Tensor) -> Tensor:
        """Turn features into the network's inputs: first the numbers, then the categories."""
        if x.ndim != 2 or x.shape[1] != self.n_features:
            raise MisclassError(
                f"The module takes a tensor of shape (n_rows, {self.n_features}), not {tuple(x.shape)}. "
                "module.encode(X) makes it from a table."
            )
        x = x.to(self.means.dtype)

        numbers = x[:, self.numeric]
        numbers = torch.where(numbers.isnan(), self.means, numbers)
        scaled = ((numbers - self.origins) / self.units).clamp(-self.limit, self.limit)

        codes = x[:, self.sources]
        one_hot = torch.where(codes.isnan(), self.missing_codes, codes) == self.codes

        matrix = torch.cat([scaled, one_hot], dim=1)
        matrix = nn.functional.pad(matrix, (0, self.width - matrix.shape[1]))  # a design has at least one column
        return matrix.float().to(x.dtype)  # rounded as the estimator's inputs are


def _linear(layer: Array) -> nn.Linear:
    weights = torch.tensor(layer[:, :-1], dtype=torch.float64)
    biases = torch.tensor(layer[:, -1], dtype=torch.float64)
    n_units, n_inputs = weights.shape

    linear = nn.Linear(n_inputs, n_units, device="meta")  # draws no first weights from the user's random state
    linear.weight = nn.Parameter(weights)
    linear.bias = nn.Parameter(biases)
    return linear
