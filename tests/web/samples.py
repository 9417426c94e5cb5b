"""Cells as students save them, with formulas, tables, pictures and outputs."""

from base64 import b64encode
from io import BytesIO
from random import Random

from PIL import Image

from tests.support import code, markdown

FORMULAS = r"""So $$ p = 0.81 \quad 2q = 0.44 $$ which is 4$\times$ as likely, or $\approx$0.8.

$$\begin{aligned} a_1 &= b_1 * c \\ d &= \frac{1}{2} * e_2 \end{aligned}$$

| chance | value |
|---|--:|
| $P(aid|Haiti)$ | 0.81 |
"""


def picture(seed, width=640):
    """A PNG, in base64, that is long enough to be taken for a real one."""
    image = Image.frombytes("RGB", (32, 24), Random(seed).randbytes(32 * 24 * 3))
    file = BytesIO()
    image.resize((width, width * 3 // 4), Image.Resampling.NEAREST).save(file, "png")
    return b64encode(file.getvalue()).decode()


def attached(seed, source="![image.png](attachment:image.png)"):
    return markdown(source) | {"attachments": {"image.png": {"image/png": picture(seed)}}}


def embedded(seed):
    return markdown(f"![image.png](data:image/png;base64,{picture(seed)})")


def shown(source, *bundles):
    outputs = [{"output_type": "display_data", "data": data, "metadata": {}} for data in bundles]
    return code(source) | {"outputs": outputs}


def plotted(seed, source="plt.plot(heights)", address="0x7f3a5c001230"):
    line = {"text/plain": f"[<matplotlib.lines.Line2D at {address}>]"}
    return shown(source, line, {"image/png": picture(seed), "text/plain": "<Figure>"})


def printed(text):
    return shown("print(p)", {"text/plain": text})
