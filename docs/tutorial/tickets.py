"""Made-up support tickets for docs/tutorial.md. They are model-written and model-labelled.

python tickets.py classifier            # fine-tunes my-classifier/ on earlier tickets
python tickets.py export                # writes export.csv
python tickets.py next-week             # writes next-week.csv, with only the new rows
python tickets.py label SHEET.csv       # fills in the newest week of a to_label.csv
"""

import csv
import datetime
import random
import sys
from pathlib import Path
from typing import NamedTuple

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
TICKETS_BY_WEEK = {9: 400, 10: 100, 11: 100, 12: 100, 13: 200, 14: 200, 15: 200, 16: 200, 17: 300}
TRAINING_WEEK, LAST_LABELLED_WEEK, NEXT_WEEK = 9, 12, 17
LAUNCH_WEEK = 15  # of a paid membership, which many tickets then mention whatever their topic
ITEMS = ["kettle", "desk lamp", "backpack", "keyboard", "wall clock", "tent", "toaster", "doormat"]
PROBLEMS = {
    "billing": [
        "I was charged twice for the {item}.",
        "The invoice for the {item} shows the wrong amount.",
        "My refund for the {item} has not reached my bank.",
        "My card was declined when I tried to pay for the {item}.",
        "The discount was not taken off the price of the {item}.",
        "There is a fee on my statement beside the {item}.",
        "I need a receipt for the {item} that shows the tax.",
        "You took more money for the {item} than the page said.",
        "My voucher was used up but I still paid in full for the {item}.",
        "I cancelled the {item} and was billed anyway.",
    ],
    "delivery": [
        "The {item} still has not arrived.",
        "The courier left the {item} at the wrong house.",
        "Tracking for the {item} has not moved in a week.",
        "The box with the {item} came crushed and wet.",
        "Nobody rang the bell when the {item} was due.",
        "My parcel came without the {item} in it.",
        "The {item} is stuck at the depot.",
        "The driver took the {item} away again.",
        "I need the {item} sent to my office instead.",
        "The {item} was promised for Monday and is late.",
    ],
    "account": [
        "I cannot log in to order the {item}.",
        "The password reset failed while I was choosing a {item}.",
        "My profile was locked after I reviewed the {item}.",
        "The site signs me out whenever I open the {item} page.",
        "I never got the code to sign in and look at the {item}.",
        "My wish list with the {item} has vanished from my profile.",
        "Someone else got into my profile and saved a {item}.",
        "The emails about the {item} go to my old address.",
        "My username is wrong under my review of the {item}.",
        "I have two logins and the {item} is under the other one.",
    ],
}
VAGUE_PROBLEMS = [  # of any topic, so that no classifier is always right
    "Something went wrong with the {item}.",
    "My trouble with the {item} is still not solved.",
    "Nobody has answered my message about the {item}.",
]
OPENINGS = [
    "Hello, I hope that you can help.",
    "Good morning to the support team.",
    "This is the second time that I write.",
    "Sorry to bother you with this.",
    "I have shopped with you for years.",
    "I could not find this in your help pages.",
    "Your phone line was busy all day.",
    "Here is a quick question for you.",
    "I am new to your shop.",
    "Something odd happened yesterday evening.",
    "I am writing on behalf of my mother.",
    "A colleague told me to get in touch.",
]
MEMBERS_OPENINGS = [
    "I pay a monthly fee for the Plus membership.",
    "You charge my card every month for Plus.",
    "I just paid the full price for a year of Plus.",
    "My Plus subscription is billed on the first of the month.",
    "I spent good money on the new Plus plan.",
    "The invoice for my Plus membership is paid.",
    "My bank has sent the payment for Plus.",
    "I took the discount on the Plus subscription.",
]
CLOSINGS = [
    "Please look into it soon.",
    "What should I do now?",
    "Thank you for your time.",
    "I would like an answer today.",
    "Can somebody sort this out?",
    "Let me know what you find.",
    "I am rather disappointed by this.",
    "Do you need anything else from me?",
    "Many thanks in advance.",
    "Please call me back about it.",
    "I hope to hear from you.",
    "It is not urgent, but do reply.",
]


class Ticket(NamedTuple):
    week: int
    created: datetime.date
    text: str
    topic: str


def tickets() -> list[Ticket]:
    """They are the same in every run."""
    rng, found = random.Random(0), dict[tuple[str, str, str], Ticket]()
    for week, count in TICKETS_BY_WEEK.items():
        total = len(found) + count
        while len(found) < total:
            topic = rng.choice(list(PROBLEMS))
            is_member = week >= LAUNCH_WEEK and rng.random() < 0.6
            opening = rng.choice(MEMBERS_OPENINGS if is_member else OPENINGS)
            problem = rng.choice(VAGUE_PROBLEMS if rng.random() < 0.08 else PROBLEMS[topic])
            closing = rng.choice(CLOSINGS)
            text = f"{opening} {problem.format(item=rng.choice(ITEMS))} {closing}"
            day = datetime.date.fromisocalendar(2025, week, rng.randint(1, 7))
            found.setdefault((opening, problem, closing), Ticket(week, day, text, topic))
    return sorted(found.values(), key=lambda ticket: ticket.created)


def train_classifier() -> None:
    """With transformers alone, since it stands for a classifier that you already have."""
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer, logging

    logging.set_verbosity_error()
    torch.manual_seed(0)
    rng, topics = random.Random(0), sorted(PROBLEMS)
    model = AutoModelForSequenceClassification.from_pretrained(
        MODEL, id2label=dict(enumerate(topics))
    ).train()
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    optimiser = torch.optim.AdamW(model.parameters(), lr=1e-4)
    examples = [ticket for ticket in tickets() if ticket.week == TRAINING_WEEK]
    for batch in (rng.sample(examples, 16) for _ in range(40)):
        inputs = tokenizer([ticket.text for ticket in batch], padding=True, return_tensors="pt")
        labels = torch.tensor([topics.index(ticket.topic) for ticket in batch])
        optimiser.zero_grad()
        model(**inputs, labels=labels).loss.backward()
        optimiser.step()
    for part in (model, tokenizer):
        part.save_pretrained("my-classifier")
    print("Wrote my-classifier/")


def export(name: str, weeks: range, labelled_share: float) -> None:
    """The early tickets all have their topic, and of the others a random share."""
    rng, rows = random.Random(0), []
    for week, created, text, topic in (each for each in tickets() if each.week in weeks):
        is_labelled = week <= LAST_LABELLED_WEEK or rng.random() < labelled_share
        rows.append((created, text, topic if is_labelled else ""))
    with Path(name).open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([("created", "text", "topic"), *rows])
    print(f"Wrote {len(rows):,} tickets to {name}")


def label(sheet: Path) -> None:
    topics = {ticket.text: ticket.topic for ticket in tickets()}
    with sheet.open(encoding="utf-8-sig", newline="") as stream:
        rows = list(csv.DictReader(stream))
    newest = [row for row in rows if row["domain"] == rows[0]["domain"]]
    for row in newest:
        row["label"] = topics[row["text"]]
    with sheet.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    print(f"Labelled {len(newest)} tickets in {sheet}")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["classifier"]:
            train_classifier()
        case ["export"]:
            export("export.csv", range(TRAINING_WEEK + 1, NEXT_WEEK), labelled_share=0)
        case ["next-week"]:
            export("next-week.csv", range(NEXT_WEEK, NEXT_WEEK + 1), labelled_share=0.2)
        case ["label", sheet]:
            label(Path(sheet))
        case _:
            sys.exit(__doc__)
