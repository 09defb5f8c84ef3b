"""The book's colours. Lines and exits use Okabe and Ito's palette for colour-blind readers."""

PAPER = "#ffffff"
INK = "#1f2933"
FAINT = "#d5dae0"  # grid lines and borders
FLOOR = "#f6f7f9"  # a cell with no value to show
WALL = "#4b5563"
GOAL = "#007a59"
PIT = "#b84a00"
MARK = "#e69f00"  # a cell or an arrow that the text points at

VALUE_RAMP = ("#f4f8fc", "#b9d7ee", "#5aa5d6", "#075a96")  # low to high
OTHER_RAMP = ("#fdf7fb", "#e9c3db", "#cc79a7", "#7d2a5a")  # gaps, counts, shares: not values

SERIES = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#1f2933")
# So that colour is never the only cue. One more than the colours, which makes 56 different pairs.
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")

WIDTH = 5.4  # inches: text stays legible when a phone shrinks the picture
FONT_SIZE = 11
# For a reader's labels in Chinese, Japanese or Korean, or with emoji: whichever are installed.
SPARE_FONTS = (
    *("Noto Sans CJK JP", "Droid Sans Fallback", "Noto Emoji", "Symbola"),  # Linux
    *("Microsoft YaHei", "Malgun Gothic", "Segoe UI Emoji"),  # Windows
    "Arial Unicode MS",  # macOS
)
