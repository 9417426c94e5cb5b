"""Messages for the hidden cases, drawn with the course's seed. Staff only."""

from pathlib import Path

import pandas as pd
import reference


def hidden_messages(count, draw=0):
    messages = pd.read_csv(Path(__file__).parent / "hidden" / "messages.csv")
    return messages.sample(count, random_state=(reference.SEED + draw) % 2**32)
