"""The vaccines that a text names, by maker or by disease."""

import re

# A plain term counts anywhere, as in "#PfizerVaccine". One in angle brackets counts only as a whole word.
# Positions are stored as bits: add at the end, and keep to 16.
_TERMS = {
    "pfizer": "pfizer|biontech|comirnaty|phizer",
    "moderna": "<moderna>|modernava|spikevax",
    "astrazeneca": "zeneca|zenica|vaxzevria|covishield|oxford vac|oxford jab|<az vaccine>|<az jab>",
    "janssen": "janssen|<j&j>|<j & j>|<jnj>|johnson & johnson|johnson and johnson|"
    "johnson&johnson|johnsonandjohnson",
    "novavax": "novavax|nuvaxovid",
    "sputnik": "sputnik",
    "sinovac": "sinovac|<coronavac>",
    "sinopharm": "sinopharm",
    "covaxin": "covaxin",
    "covid": "covid|<corona>|coronavirus|sars-cov|sarscov",
    "measles": "measles|<mmr>|<mmrv>|mmrva|rubella|<mumps>",
    "flu": "<flu>|flushot|flujab|fluvac|fluvax|<influenza>",
    "hpv": "hpv|gardasil|cervarix|papilloma",
    "polio": "<polio>|poliov|poliomyelitis|endpolio",
    "pertussis": "pertussis|whooping cough|whoopingcough|<dtap>|<tdap>|<dtp>",
    "rsv": "<rsv>|abrysvo|arexvy",
}
VACCINES = tuple(_TERMS)

_SEARCHES = [
    (word := term.strip("<>"), 1 << bit, re.compile(rf"\b{re.escape(word)}\b") if word != term else None)
    for bit, terms in enumerate(_TERMS.values())
    for term in terms.split("|")
]


def vaccines_named(masked_text: str) -> int:
    """A mask with bit `i` set if the text names `VACCINES[i]`."""
    text = masked_text.lower()
    named = 0
    for term, bit, whole_word in _SEARCHES:
        if term in text and (whole_word is None or whole_word.search(text)):
            named |= bit
    return named
