"""Model-written samples. «» surround what must be hidden; {a20} and its like become random text."""

import random
import re
import string

ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "h": "0123456789abcdef",
    "u": string.ascii_uppercase + string.digits,
    "b": string.ascii_letters + string.digits + "+/",
    "p": string.ascii_letters + string.digits + "!#%^*_-+",
    "d": string.digits,
}


def filled(templates, seed):
    pick = random.Random(seed).choices
    text = re.sub(
        r"\{([ahubpd])(\d+)\}", lambda found: "".join(pick(ALPHABETS[found[1]], k=int(found[2]))), templates
    )
    return [line.replace("⏎", "\n") for line in text.strip().split("\n")]


def unmarked(sample):
    return re.sub("[«»]", "", sample), re.findall("«(.*?)»", sample, re.DOTALL)
