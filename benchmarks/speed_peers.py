"""The same work as misclass's engines do, the way it is usually written."""

import numpy as np
import pandas as pd
import torch
from imblearn.over_sampling import SMOTE, RandomOverSampler
from imblearn.under_sampling import OneSidedSelection, RandomUnderSampler
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

from misclass.sampling.sample import target_sizes


def mlp_outputs(x: np.ndarray, y: np.ndarray, test: np.ndarray) -> np.ndarray:
    """`MLPClassifier` with 10 logistic units, for all 200 epochs, at a rate that lets it converge in them."""
    network = MLPClassifier(
        (10,), "logistic", learning_rate_init=0.01, max_iter=200, n_iter_no_change=200, random_state=0
    )
    return network.fit(x, y).predict_proba(test)


def torch_outputs(x: np.ndarray, y: np.ndarray, test: np.ndarray) -> np.ndarray:
    """The paper's network as a plain torch loop."""
    torch.manual_seed(0)
    nn, inputs, targets = torch.nn, torch.tensor(x, dtype=torch.float32), torch.eye(y.max() + 1)[y]
    network = nn.Sequential(nn.Linear(x.shape[1], 10), nn.Sigmoid(), nn.Linear(10, targets.shape[1]), nn.Sigmoid())
    optimiser = torch.optim.Rprop(network.parameters(), lr=0.07)
    for _ in range(200):
        optimiser.zero_grad()
        nn.functional.mse_loss(network(inputs), targets).backward()
        optimiser.step()
    outputs = network(torch.tensor(test, dtype=torch.float32)).detach().double().numpy() + 1e-30
    return outputs / outputs.sum(axis=1, keepdims=True)


def network_fold(
    outputs: object, X: pd.DataFrame, y: np.ndarray, test: pd.DataFrame, costs: np.ndarray
) -> list[np.ndarray]:
    """The answers of the seven methods on one fold, from four networks and imbalanced-learn's samplers."""
    one_hot = make_pipeline(
        SimpleImputer(strategy="most_frequent"), OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    )
    encoder = make_column_transformer(
        (one_hot, make_column_selector(dtype_include="category")),
        remainder=make_pipeline(SimpleImputer(), StandardScaler()),
    )
    x, new, counts = encoder.fit_transform(X), encoder.transform(test), np.bincount(y)
    grown, shrunk = (dict(enumerate(target_sizes(counts, costs, grow).tolist())) for grow in (True, False))
    cleaned = OneSidedSelection(sampling_strategy=[k for k in shrunk if shrunk[k] < counts[k]], random_state=0)
    kept = cleaned.fit_resample(x, y)
    kept = kept if len(set(kept[1])) == len(counts) else (x, y)  # cleaning can lose a small class
    sizes = {k: min(size, int((kept[1] == k).sum())) for k, size in shrunk.items()}
    samples = [
        (x, y),
        RandomOverSampler(sampling_strategy=grown, random_state=0).fit_resample(x, y),
        RandomUnderSampler(sampling_strategy=sizes, random_state=0).fit_resample(*kept),
        SMOTE(sampling_strategy=grown, k_neighbors=min(5, counts.min() - 1), random_state=0).fit_resample(x, y),
    ]
    blind, over, under, smote = (outputs(*sample, new) for sample in samples)
    moved = blind * costs / (blind @ costs)[:, None]
    votes = sum(np.eye(len(costs))[member.argmax(axis=1)] for member in (over, under, moved)) + costs / costs.sum() / 2
    return [scores.argmax(axis=1) for scores in (blind, over, under, smote, moved, votes, over + under + moved)]


def adac2_loop(x: np.ndarray, y: np.ndarray, test: np.ndarray, negative_cost: float) -> np.ndarray:
    """20 rounds of AdaC2 by resampling, on scikit-learn's entropy tree."""
    rng, c, signs = np.random.default_rng(0), np.where(y == 1, 1, negative_cost), 2 * y - 1
    x, weights, score = x.astype(np.float32), np.full(len(y), 1 / len(y)), np.zeros(len(test))
    for _ in range(20):
        drawn = rng.choice(len(y), len(y), p=weights)
        tree = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, random_state=0).fit(
            x[drawn], signs[drawn]
        )
        margins = signs * tree.predict(x)
        if (r := (c * weights) @ margins / (c @ weights)) <= 0:
            break
        alpha = np.arctanh(min(r, 1 - 1e-10))
        weights = c * weights * np.exp(-alpha * margins)
        weights /= weights.sum()
        score += alpha * tree.predict(test)
        if margins.min() > 0:
            break
    return (score >= 0).astype(int)
