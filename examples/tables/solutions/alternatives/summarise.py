import pandas as pd


def from_two_series(messages):
    groups = messages.groupby("genre")["aid_related"]
    return pd.DataFrame({"messages": groups.count(), "share_aid": groups.sum() / groups.count()})
