"""The same work as misclass's engines do, the way it is usually written. Classes are numbered from 0."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import torch
from imblearn.over_sampling import SMOTE, RandomOverSampler
from imblearn.under_sampling import OneSidedSelection, RandomUnderSampler
from sklearn.compose import ColumnTransformer, make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier
from torch import nn

from misclass.engines.networks.initialisation import draw_nguyen_widrow_layer
from misclass.engines.networks.model import RPROP_GROWTH, RPROP_LARGEST_STEP, RPROP_SHRINKAGE, TRAINRP
from misclass.engines.sampling.sample import compute_target_sizes

# From training features, training classes and test features to outputs that sum to 1.
Network = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
# Features and classes.
Sample = tuple[np.ndarray, np.ndarray]

_HIDDEN_UNITS = 10
_EPOCHS = 200
_RPROP_FIRST_STEP = 0.07
_SMOTE_NEIGHBOURS = 5
# These keep a sum of outputs above 0, and the weight of a perfect tree finite.
_TINY_OUTPUT = 1e-30
_HIGHEST_EDGE = 1 - 1e-10


def mlp_outputs(x_train: np.ndarray, y_train: np.ndarray, x_test: np.ndarray) -> np.ndarray:
    """Train `MLPClassifier` for all the epochs, with a scaling and a rate that let it converge in them."""
    network = MLPClassifier(
        hidden_layer_sizes=(_HIDDEN_UNITS,),
        activation="logistic",
        learning_rate_init=0.01,
        max_iter=_EPOCHS,
        n_iter_no_change=_EPOCHS,
        random_state=0,
    )
    return make_pipeline(StandardScaler(), network).fit(x_train, y_train).predict_proba(x_test)


def torch_outputs(x_train: np.ndarray, y_train: np.ndarray, x_test: np.ndarray) -> np.ndarray:
    """Train the paper's network in a plain torch loop."""
    n_classes = y_train.max() + 1
    inputs = torch.tensor(x_train, dtype=torch.float32)
    targets = torch.eye(n_classes)[y_train]

    rng = np.random.default_rng(0)
    hidden_layer = draw_nguyen_widrow_layer(_HIDDEN_UNITS, x_train.min(axis=0), x_train.max(axis=0), rng)
    output_layer = draw_nguyen_widrow_layer(n_classes, np.zeros(_HIDDEN_UNITS), np.ones(_HIDDEN_UNITS), rng)
    network = nn.Sequential(_linear(hidden_layer), nn.Sigmoid(), _linear(output_layer), nn.Sigmoid())
    _trainrp(network, inputs, targets)

    outputs = network(torch.tensor(x_test, dtype=torch.float32)).detach().double().numpy() + _TINY_OUTPUT
    return outputs / outputs.sum(axis=1, keepdims=True)


def _linear(layer: np.ndarray) -> nn.Linear:
    n_units, n_inputs_and_bias = layer.shape
    linear = nn.Linear(n_inputs_and_bias - 1, n_units)
    linear.load_state_dict({"weight": torch.tensor(layer[:, :-1]), "bias": torch.tensor(layer[:, -1])})
    return linear


def _trainrp(network: nn.Module, inputs: torch.Tensor, targets: torch.Tensor) -> None:
    """Run the authors' Rprop, which unlike `torch.optim.Rprop` steps after a change of sign too."""
    parameters = list(network.parameters())
    weights = nn.utils.parameters_to_vector(parameters).detach()
    nn.utils.vector_to_parameters(weights, parameters)  # makes the parameters views of `weights`
    step_sizes = torch.full_like(weights, _RPROP_FIRST_STEP)
    last_signs = torch.zeros_like(weights)

    for _ in range(_EPOCHS):
        loss = nn.functional.mse_loss(network(inputs), targets)
        gradient = nn.utils.parameters_to_vector(torch.autograd.grad(loss, parameters))
        if gradient.norm() < TRAINRP.negligible_gradient:
            return

        signs = gradient.sign()
        agreement = signs * last_signs
        step_sizes *= torch.where(agreement > 0, RPROP_GROWTH, torch.where(agreement < 0, RPROP_SHRINKAGE, 1.0))
        weights -= signs * step_sizes.clamp_(max=RPROP_LARGEST_STEP)
        last_signs = signs


def ensemble_and_smote(
    network: Network, X_train: pd.DataFrame, y_train: np.ndarray, X_test: pd.DataFrame, class_costs: np.ndarray
) -> list[np.ndarray]:
    """Give the answers of the soft ensemble and of SMOTE on one fold, from four networks and imbalanced-learn."""
    encoder = _encoder()
    x_train = encoder.fit_transform(X_train)
    x_test = encoder.transform(X_test)

    bp = network(x_train, y_train, x_test)
    over_sampling = network(*_over_sample(x_train, y_train, class_costs), x_test)
    under_sampling = network(*_under_sample(x_train, y_train, class_costs), x_test)
    smote = network(*_smote(x_train, y_train, class_costs), x_test)
    threshold_moving = bp * class_costs / (bp @ class_costs)[:, None]

    soft_ensemble = over_sampling + under_sampling + threshold_moving
    return [soft_ensemble.argmax(axis=1), smote.argmax(axis=1)]


def _encoder() -> ColumnTransformer:
    categories = make_pipeline(
        SimpleImputer(strategy="most_frequent"), OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    )
    numbers = make_pipeline(SimpleImputer(), MinMaxScaler())
    return make_column_transformer((categories, make_column_selector(dtype_include="category")), remainder=numbers)


def _class_sizes(y: np.ndarray, class_costs: np.ndarray, grow: bool) -> dict[int, int]:
    return dict(enumerate(compute_target_sizes(np.bincount(y), class_costs, grow).tolist()))


def _over_sample(x: np.ndarray, y: np.ndarray, class_costs: np.ndarray) -> Sample:
    sizes = _class_sizes(y, class_costs, grow=True)
    return RandomOverSampler(sampling_strategy=sizes, random_state=0).fit_resample(x, y)


def _smote(x: np.ndarray, y: np.ndarray, class_costs: np.ndarray) -> Sample:
    sizes = _class_sizes(y, class_costs, grow=True)
    neighbours = min(_SMOTE_NEIGHBOURS, np.bincount(y).min() - 1)
    return SMOTE(sampling_strategy=sizes, k_neighbors=neighbours, random_state=0).fit_resample(x, y)


def _under_sample(x: np.ndarray, y: np.ndarray, class_costs: np.ndarray) -> Sample:
    """Clean the classes that must shrink, and then thin them at random."""
    counts = np.bincount(y)
    sizes = _class_sizes(y, class_costs, grow=False)
    shrinking = [label for label, size in sizes.items() if size < counts[label]]

    x_clean, y_clean = OneSidedSelection(sampling_strategy=shrinking, random_state=0).fit_resample(x, y)
    # Cleaning can lose a small class, and is then left out.
    if len(set(y_clean)) == len(counts):
        x = x_clean
        y = y_clean

    sizes = {label: min(size, int((y == label).sum())) for label, size in sizes.items()}
    return RandomUnderSampler(sampling_strategy=sizes, random_state=0).fit_resample(x, y)


def adac2_loop(
    x_train: np.ndarray, y_train: np.ndarray, x_test: np.ndarray, negative_cost: float, rounds: int
) -> np.ndarray:
    """Run AdaC2 by resampling, on scikit-learn's entropy tree."""
    rng = np.random.default_rng(0)
    n_rows = len(y_train)
    x_train = x_train.astype(np.float32)
    signs = 2 * y_train - 1
    row_costs = np.where(y_train == 1, 1, negative_cost)

    weights = np.full(n_rows, 1 / n_rows)
    test_scores = np.zeros(len(x_test))
    for _ in range(rounds):
        drawn = rng.choice(n_rows, n_rows, p=weights)
        tree = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, random_state=0)
        tree.fit(x_train[drawn], signs[drawn])

        margins = signs * tree.predict(x_train)
        edge = (row_costs * weights) @ margins / (row_costs @ weights)
        if edge <= 0:
            break
        alpha = np.arctanh(min(edge, _HIGHEST_EDGE))
        test_scores += alpha * tree.predict(x_test)

        is_perfect = margins.min() > 0
        if is_perfect:
            break
        weights = row_costs * weights * np.exp(-alpha * margins)
        weights /= weights.sum()
    return (test_scores >= 0).astype(int)
