"""One epoch of fine-tuning a BERT on SNLI, with `transformers` and PyTorch's fused AdamW."""

import argparse
import gzip
import json
import random
import time
from pathlib import Path

import torch
import transformers

LABELS = ["entailment", "neutral", "contradiction"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a BERT's name or folder")
    parser.add_argument("data", type=Path, help="a gzipped file of SNLI")
    parser.add_argument("--pairs", type=int, default=1600)
    parser.add_argument("--batch", type=int, default=32)
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)

    with gzip.open(arguments.data, "rt", encoding="utf-8") as lines:
        rows = [row for row in map(json.loads, lines) if row["gold_label"] in LABELS]
    tokeniser = transformers.AutoTokenizer.from_pretrained(arguments.model)
    examples = [
        {**tokeniser(row["sentence1"], row["sentence2"]), "labels": LABELS.index(row["gold_label"])}
        for row in rows[: arguments.pairs]
    ]
    examples.sort(key=lambda example: len(example["input_ids"]))
    batches = [
        tokeniser.pad(examples[start : start + arguments.batch], return_tensors="pt")
        for start in range(0, len(examples), arguments.batch)
    ]
    random.Random(1).shuffle(batches)

    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        arguments.model, num_labels=len(LABELS)
    ).train()
    optimiser = torch.optim.AdamW(model.parameters(), lr=1e-4, fused=True)
    started = time.perf_counter()
    for batch in batches:
        model(**batch).loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 5.0)
        optimiser.step()
        optimiser.zero_grad()
    print(json.dumps({"pairs_per_second": len(examples) / (time.perf_counter() - started)}))


if __name__ == "__main__":
    main()
