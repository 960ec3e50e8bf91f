"""Made-up support tickets for docs/tutorial.md. They are model-written and model-labelled.

python tickets.py export                # writes export.csv
python tickets.py label SHEET.csv       # fills in a to_label.csv, as you would in a spreadsheet
"""

import csv
import random
import sys
from collections.abc import Iterator
from pathlib import Path

TICKETS_BY_MONTH = {2: 400, 3: 250, 4: 600}
LAUNCH_MONTH = 4  # of a paid membership, which most tickets then mention whatever their topic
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


def tickets() -> Iterator[tuple[int, str, str, str]]:
    """Each ticket's month, date, text and true topic. They are the same in every run."""
    rng, seen = random.Random(0), set()
    for month, count in TICKETS_BY_MONTH.items():
        total = len(seen) + count
        while len(seen) < total:
            topic = rng.choice(list(PROBLEMS))
            is_member = month >= LAUNCH_MONTH and rng.random() < 0.8
            opening = rng.choice(MEMBERS_OPENINGS if is_member else OPENINGS)
            problem = rng.choice(VAGUE_PROBLEMS if rng.random() < 0.08 else PROBLEMS[topic])
            closing = rng.choice(CLOSINGS)
            if (opening, problem, closing) not in seen:
                seen.add((opening, problem, closing))
                text = f"{opening} {problem.format(item=rng.choice(ITEMS))} {closing}"
                yield month, f"2025-{month:02}-{rng.randint(1, 28):02}", text, topic


def export() -> None:
    rows = sorted(
        (date, text, topic if month < LAUNCH_MONTH else "")
        for month, date, text, topic in tickets()
    )
    with Path("export.csv").open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([("created", "text", "topic"), *rows])
    print(f"Wrote {len(rows):,} tickets to export.csv")


def label(sheet: Path) -> None:
    topics = {text: topic for _, _, text, topic in tickets()}
    with sheet.open(encoding="utf-8-sig", newline="") as stream:
        rows = [row | {"label": topics[row["text"]]} for row in csv.DictReader(stream)]
    with sheet.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    print(f"Labelled {len(rows)} tickets in {sheet}")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["export"]:
            export()
        case ["label", sheet]:
            label(Path(sheet))
        case _:
            sys.exit(__doc__)
