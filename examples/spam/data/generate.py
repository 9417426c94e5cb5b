"""Simulate short Traditional Chinese messages by filling in templates.

There are few templates on purpose: they make a classifier look perfect, and students find out why.
The templates and their translations are model-written and model-labelled.
"""
# ruff: noqa: RUF001  (Chinese has its own full-width punctuation)

import argparse
import csv
import random
import sys
from collections.abc import Iterator
from pathlib import Path

ABOUT = "Simulated messages, filled in from model-written and model-labelled templates.\n"

Slots = dict[str, dict[str, str]]  # for each gap in a template, its words and their translations

PUBLIC_SLOTS = {
    "day": {"今天": "today", "明天": "tomorrow", "週五": "on Friday", "週末": "this weekend"},
    "time": {"三點": "three", "六點": "six", "七點半": "half past seven", "十點": "ten"},
    "sum": {"五百元": "$500", "三千元": "$3,000", "八千元": "$8,000", "兩萬元": "$20,000"},
    "item": {"手機": "phone", "耳機": "headset", "手錶": "watch", "外套": "coat", "相機": "camera"},
    "place": {"車站": "station", "圖書館": "library", "公園": "park", "夜市": "night market"},
    "food": {"火鍋": "hot pot", "牛肉麵": "beef noodles", "水餃": "dumplings", "咖哩": "curry"},
    "kin": {"媽媽": "Mum", "爸爸": "Dad", "阿嬤": "Grandma", "舅舅": "Uncle"},
    "act": {"點擊連結": "click the link", "加入好友": "add us", "回覆簡訊": "reply to this text"},
}
# Other words, so that no hidden message is also in the handout.
HIDDEN_SLOTS = {
    "day": {"後天": "in two days", "週一": "on Monday", "下週": "next week"},
    "time": {"兩點": "two", "九點半": "half past nine", "十一點": "eleven"},
    "sum": {"九百元": "$900", "六千元": "$6,000", "十萬元": "$100,000"},
    "item": {"平板": "tablet", "背包": "backpack", "筆電": "laptop"},
    "place": {"機場": "airport", "學校": "school", "體育館": "gym"},
    "food": {"壽司": "sushi", "披薩": "pizza", "滷肉飯": "pork rice"},
    "kin": {"姊姊": "Sis", "阿公": "Grandpa", "阿姨": "Auntie"},
    "act": {"來電洽詢": "call us", "登入網站": "log in", "掃描條碼": "scan the code"},
}
PARTS = {"public": (PUBLIC_SLOTS, 16), "hidden": (HIDDEN_SLOTS, 4)}  # and messages per template

SPAM = {
    "恭喜您抽中{item}，請{act}免費領取！": "Congrats, you won a {item}: {act} to get it free!",
    "您的帳戶異常，{day}將停用，請立即{act}": "Your account will be frozen {day}: {act} now",
    "免抵押貸款{sum}，快速撥款，請{act}": "A {sum} loan, no collateral, paid fast: {act}",
    "老師帶你買飆股，{day}就賺{sum}": "Our guru picks hot stocks for you: make {sum} {day}",
    "{item}限時一折，{day}截止，立即搶購！": "90% off a {item}, ends {day}, buy now!",
    "您的包裹無法配送，請{act}補繳{sum}": "We cannot deliver your parcel: {act} to pay {sum}",
    "在家打字日領{sum}，名額有限，請{act}": "Type at home for {sum} a day, few places: {act}",
    "我換號碼了，{day}急用錢，先匯{sum}給我": "I have a new number, need cash {day}, wire me {sum}",
}
HAM = {
    "{day}要不要一起去吃{food}？": "Shall we go for {food} {day}?",
    "我{time}到{place}，你到了再打給我": "I reach the {place} at {time}, call when you are there",
    "{kin}說{day}回家吃飯，記得早點回來": "{kin} says dinner is at home {day}, come back early",
    "老師說報告{day}{time}截止，別忘了交": "Teacher says the report is due {day} at {time}",
    "我的{item}好像忘在{place}了，幫我找找": "I left my {item} at the {place}, help me look",
    "{day}的會議改到{time}，請準時參加": "The meeting {day} is now at {time}, be on time",
    "恭喜你畢業！{day}我請你吃{food}": "Congrats on graduating! I will buy you {food} {day}",
    "{day}會下雨，去{place}記得帶傘": "It will rain {day}, take an umbrella to the {place}",
    "{kin}寄的包裹到了，裡面是你的{item}": "The parcel from {kin} came, with your {item} in it",
    "{place}{day}有免費的音樂會，一起去吧": "Free concert at the {place} {day}, let's go",
    "您預約的門診在{day}{time}，請帶健保卡": "See the doctor {day} at {time}, bring ID",
    "謝謝你幫我買{item}，{sum}已經還你了": "Thanks for buying my {item}, I repaid the {sum}",
}


def messages(slots: Slots, copies: int, rng: random.Random) -> Iterator[tuple[str, str, int, int]]:
    for number, (template, translation) in enumerate((SPAM | HAM).items()):
        for _ in range(copies):
            chinese = {slot: rng.choice(list(words)) for slot, words in slots.items()}
            english = {slot: slots[slot][word] for slot, word in chinese.items()}
            label = int(template in SPAM)
            yield template.format(**chinese), translation.format(**english), label, number


def write(out: Path, seed: int) -> None:
    for part, (slots, copies) in PARTS.items():
        rng = random.Random(f"{seed} {part}")
        rows = list(messages(slots, copies, rng))
        rng.shuffle(rows)
        (out / part).mkdir(parents=True, exist_ok=True)
        with (out / part / "messages.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerows([("text", "english", "spam", "source"), *rows])
    (out / "about.txt").write_text(ABOUT, encoding="utf-8", newline="\n")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True, help="the data folder to write")
    parser.add_argument("--seed", type=int, required=True, help="decides how slots are filled")
    options = parser.parse_args()
    try:
        write(options.out, options.seed)
    except OSError as error:
        print(error, file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
