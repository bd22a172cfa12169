"""The CKY tree-LSTM in eager PyTorch, batched with care.

One step per span width for the whole batch, no padding, sparse embedding updates.
By default each span is projected once; --per-candidate projects every candidate, as the paper does.
"""

import json
import time
from functools import cache

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize

import snli
from snli import DIM


@cache
def children(length: int, width: int) -> tuple[np.ndarray, ...]:
    """Width and start of the left and right child of every candidate: [spans, splits] each."""
    start, left = np.meshgrid(np.arange(length - width + 1), np.arange(1, width), indexing="ij")
    return left, start, width - left, start + left


class Model(nn.Module):
    def __init__(self, vocabulary: int, per_candidate: bool) -> None:
        super().__init__()
        self.per_candidate = per_candidate
        self.words = nn.Embedding(vocabulary, DIM, sparse=True)
        nn.init.normal_(self.words.weight, std=0.4)
        self.leaf = nn.Linear(DIM, 5 * DIM)
        self.left, self.right = (nn.Linear(DIM, 5 * DIM, bias=False) for _ in range(2))
        self.query = nn.Parameter(torch.randn(DIM) * 0.1)
        self.head = nn.Sequential(nn.Linear(4 * DIM, 200), nn.ReLU(), nn.Linear(200, 3))

    def encode(self, sentences: list[list[int]], temperature: float) -> Tensor:
        lengths = np.array([len(s) for s in sentences])
        spans = np.maximum(lengths[None, :] - np.arange(lengths.max() + 1)[:, None] + 1, 0)
        spans[0] = 0
        first = (np.cumsum(spans) - spans.ravel()).reshape(spans.shape)  # [width, sentence]
        tokens = torch.tensor([word for s in sentences for word in s])
        i, _, _, u, o = self.leaf(self.words(tokens)).chunk(5, -1)
        c = u.tanh() * i.sigmoid()
        h = o.sigmoid() * c.tanh()
        query = normalize(self.query, dim=0) / temperature
        hs, cs, as_left, as_right = [h], [c], [], []
        for width in range(2, lengths.max() + 1):
            live = [(s, children(n, width)) for s, n in enumerate(lengths) if n >= width]
            left = torch.from_numpy(np.concatenate([first[k[0], s] + k[1] for s, k in live]))
            right = torch.from_numpy(np.concatenate([first[k[2], s] + k[3] for s, k in live]))
            if self.per_candidate:
                all_h = torch.cat(hs)
                gates = (
                    self.left(rows(all_h, left)) + self.right(rows(all_h, right)) + self.leaf.bias
                )
            else:
                as_left.append(self.left(h) + self.leaf.bias)
                as_right.append(self.right(h))
                gates = rows(torch.cat(as_left), left) + rows(torch.cat(as_right), right)
            i, keep_left, keep_right, u, o = gates.chunk(5, -1)
            all_c = torch.cat(cs)
            c = rows(all_c, left) * keep_left.sigmoid() + rows(all_c, right) * keep_right.sigmoid()
            c = c + u.tanh() * i.sigmoid()
            h = o.sigmoid() * c.tanh()
            weights = (normalize(h, dim=-1) @ query).softmax(-1).unsqueeze(-1)
            h, c = (weights * h).sum(1), (weights * c).sum(1)
            hs.append(h)
            cs.append(c)
        return torch.cat(hs)[torch.from_numpy(first[lengths, np.arange(len(lengths))])]

    def forward(self, batch: list[snli.Pair], temperature: float) -> Tensor:
        sentences = [p.premise for p in batch] + [p.hypothesis for p in batch]
        x, y = self.encode(sentences, temperature).chunk(2)
        logits: Tensor = self.head(torch.cat([(x - y) ** 2, x * y, x, y], -1))
        return logits


def rows(table: Tensor, index: Tensor) -> Tensor:
    return table.index_select(0, index.flatten()).view(*index.shape, -1)


def accuracy(model: Model, pairs: list[snli.Pair], temperature: float) -> float:
    correct = 0
    with torch.no_grad():
        for batch in snli.batches(pairs, 16):
            guesses = model(batch, temperature).argmax(-1).tolist()
            correct += sum(guess == pair.label for guess, pair in zip(guesses, batch, strict=True))
    return correct / len(pairs)


def prediction_speed(model: Model, pairs: list[snli.Pair], batch_size: int) -> float:
    started = time.perf_counter()
    with torch.inference_mode():
        for batch in snli.batches(pairs, batch_size):
            model(batch, 0.5).argmax(-1).tolist()
    return len(pairs) / (time.perf_counter() - started)


def main() -> None:
    parser = snli.options()
    parser.add_argument("--per-candidate", action="store_true")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--epochs", type=int, default=1)
    parser.add_argument("--test", help="report accuracy on this file")
    parser.add_argument("--predict", action="store_true", help="time prediction, not training")
    args = parser.parse_args()
    torch.manual_seed(1)
    torch.set_num_threads(args.threads)
    vocabulary: dict[str, int] = {}
    pairs = snli.read(args.train, args.pairs, vocabulary)
    test = snli.read(args.test, 10**9, vocabulary) if args.test else []
    model = Model(max(len(vocabulary), snli.THESIS_VOCABULARY), args.per_candidate)
    if args.predict:
        print(json.dumps({"pairs_per_second": prediction_speed(model, pairs, args.batch)}))
        return
    dense = [p for name, p in model.named_parameters() if name != "words.weight"]
    optimisers = [torch.optim.Adam(dense, fused=True), torch.optim.SparseAdam([model.words.weight])]
    seen, temperature, started = 0, 1.0, time.perf_counter()
    for epoch in range(args.epochs):
        for batch in snli.batches(pairs, args.batch, seed=epoch):
            temperature = 0.5 ** (seen / len(pairs))
            model.zero_grad()
            labels = torch.tensor([pair.label for pair in batch])
            cross_entropy(model(batch, temperature), labels).backward()
            for optimiser in optimisers:
                optimiser.step()
            seen += len(batch)
    result = {"pairs_per_second": seen / (time.perf_counter() - started)}
    if test:
        result["accuracy"] = accuracy(model, test, temperature)
    print(json.dumps(result))


main()
