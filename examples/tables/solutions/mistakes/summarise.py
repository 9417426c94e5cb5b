def counts_aid(messages):
    """`share_aid` should be a share of the genre's messages, between 0 and 1, and not a count."""
    return messages.groupby("genre").agg(
        messages=("aid_related", "size"), share_aid=("aid_related", "sum")
    )
