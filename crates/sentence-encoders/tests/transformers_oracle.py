"""Python's `transformers` as the oracle for our BERT.

transformers_oracle.py compare COMPSEM MODEL   the largest differences on ten texts
transformers_oracle.py fixture FOLDER          a tiny random BERT, and what it should give
transformers_oracle.py gradients FOLDER        that BERT's gradients on one batch
transformers_oracle.py answers COMPSEM MODEL   the largest difference in a trained model's answers
"""

import json
import string
import subprocess
import sys
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
import transformers

TOLERANCE = 1e-4
TEXTS = [
    ["The cat sat on the mat."],
    ["A device that detects planets"],
    ["Don't they re-encode 3.14 as $5+tax, or [MASK] it?"],
    ["Zoë's naïve café served crème brûlée in İstanbul."],
    ["東京 is large; so is Αθήνας ΟΔΟΣ…"],
    ["zero\u200bwidth, no\u00a0break, a\x07bell and 🙂"],
    ["Antidisestablishmentarianism " + "a" * 101],
    ["Yes"],
    ["A man plays the guitar.", "Someone is making music."],
    ["“Is it raining?” she asked — twice.", "It is not."],
]


def expected(model: str) -> list[dict[str, Any]]:
    tokeniser = transformers.AutoTokenizer.from_pretrained(model)
    bert = transformers.BertModel.from_pretrained(model, attn_implementation="eager").eval()
    cases = []
    for text in TEXTS:
        inputs = tokeniser(*text, return_tensors="pt", return_token_type_ids=True)
        with torch.no_grad():
            outputs = bert(**inputs, output_attentions=True, output_hidden_states=True)
        pieces = tokeniser.convert_ids_to_tokens(inputs["input_ids"][0])
        states, attention = torch.cat(outputs.hidden_states), torch.cat(outputs.attentions)
        cases.append({"text": text, "pieces": pieces, "states": states, "attention": attention})
    return cases


def compare(compsem: str, model: str) -> None:
    largest = {"states": 0.0, "attention": 0.0}
    for case in expected(model):
        command = [compsem, "bert", "attention", "--json", "--states", model, *case["text"]]
        ours = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
        if ours["pieces"] != case["pieces"]:
            sys.exit(f"the pieces are {ours['pieces']}, not {case['pieces']}")
        ours["attention"] = [head["weights"] for head in ours["heads"]]
        for key, so_far in largest.items():
            difference = torch.tensor(ours[key]).view_as(case[key]) - case[key]
            largest[key] = max(difference.abs().max().item(), so_far)
    print(f"transformers {transformers.__version__}: largest differences {largest}")
    sys.exit(not all(difference <= TOLERANCE for difference in largest.values()))


def fixture(folder: Path) -> None:
    words = "the cat sat on mat that is it she man cafe naive zero ##width anti ##dis ##ing 東 οδοσ"
    letters = [prefix + letter for letter in string.ascii_lowercase for prefix in ("", "##")]
    vocab = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words.split(), *letters, *".,'$?“"]
    config = transformers.BertConfig(
        vocab_size=len(vocab),
        hidden_size=6,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=10,
        max_position_embeddings=64,
    )
    torch.manual_seed(1)
    bert = transformers.BertForSequenceClassification(config)
    for parameter in bert.parameters():
        torch.nn.init.normal_(parameter, std=0.7)
    bert.save_pretrained(folder)
    (folder / "vocab.txt").write_text("\n".join(vocab) + "\n", encoding="utf-8")
    (folder / "tokenizer_config.json").write_text('{"do_lower_case": true}\n', encoding="utf-8")
    with (folder / "expected.jsonl").open("w", encoding="utf-8") as file:
        for case in expected(str(folder)):
            # The last layer depends on all before it, and the last row on every piece.
            for key, part in (
                ("states", case["states"][-1]),
                ("attention", case["attention"][:, :, -1]),
            ):
                case[key] = [round(value, 6) for value in part.flatten().tolist()]
            print(json.dumps(case, separators=(",", ":")), file=file)


def gradients(folder: Path) -> None:
    pairs = [["The cat sat on the mat.", "It is a cat."], ["She sat.", "That man is anti cafe."]]
    pairs.append(["Zero", "the mat"])
    tokeniser = transformers.AutoTokenizer.from_pretrained(folder)
    bert = transformers.BertForSequenceClassification.from_pretrained(folder).eval()
    inputs = tokeniser(pairs, padding=True, return_tensors="pt", return_token_type_ids=True)
    labels = [0, 1, 1]
    loss = bert(**inputs, labels=torch.tensor(labels)).loss
    loss.backward()
    found = {name: weight.grad for name, weight in bert.named_parameters()}
    batch = {"pairs": pairs, "labels": labels, "loss": loss.item()}
    metadata = {key: json.dumps(value) for key, value in batch.items()}
    safetensors.torch.save_file(found, folder / "gradients.safetensors", metadata)


def answers(compsem: str, model: str) -> None:
    tokeniser = transformers.AutoTokenizer.from_pretrained(model)
    bert = transformers.AutoModelForSequenceClassification.from_pretrained(model).eval()
    texts = [text for text in TEXTS if len(text) == bert.config.sentences_per_example]
    lines = "".join("\t".join(text) + "\n" for text in texts)
    command = [compsem, "predict", "--json", "--input", "text", model]
    ours = subprocess.run(command, check=True, input=lines.encode(), stdout=subprocess.PIPE).stdout
    with torch.no_grad():
        columns = map(list, zip(*texts, strict=True))
        logits = bert(**tokeniser(*columns, padding=True, return_tensors="pt")).logits
    rows = [json.loads(line) for line in ours.splitlines()]
    if bert.config.problem_type == "regression":
        difference = torch.tensor([[row["score"]] for row in rows]) - logits
    else:
        labels = [bert.config.id2label[number] for number in range(bert.config.num_labels)]
        shares = [[row["probabilities"][label] for label in labels] for row in rows]
        difference = torch.tensor(shares) - logits.softmax(1)
    largest = difference.abs().max().item()
    print(f"transformers {transformers.__version__}: largest difference {largest}")
    sys.exit(largest > TOLERANCE)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["compare", compsem, model]:
            compare(compsem, model)
        case ["fixture", folder]:
            fixture(Path(folder))
        case ["gradients", folder]:
            gradients(Path(folder))
        case ["answers", compsem, model]:
            answers(compsem, model)
        case _:
            sys.exit(__doc__)
