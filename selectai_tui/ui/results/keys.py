"""The result screen's keys. Rows are moved through with the keys of every list."""

from selectai_tui.ui.keys import APP, LIST, Key, KeyGroup

RESULTS = KeyGroup(
    "Result grid",
    (
        Key("previous_column", "left,h", "Left", "Previous column"),
        Key("next_column", "right,l", "Column", "Next column"),
        Key("first_column", "ctrl+left,0", "First column", "First column"),
        Key("last_column", "ctrl+right,dollar_sign", "Last column", "Last column"),
        Key("sort_rows", "s", "Sort", "Sort by this column: up, down, then as it came"),
        Key("filter_rows", "slash", "Filter", "Show only the rows that hold some text"),
        Key("next_view", "c", "Chart", "Bar chart, line chart, then the grid again"),
        Key("copy_cell", "y", "Copy", "Copy the cell"),
        Key("copy_rows", "Y", "Copy all", "Copy the rows as CSV, JSON or Markdown"),
        Key("save_rows", "w,ctrl+s", "Save", "Save the rows as CSV, JSON or Markdown"),
        Key("leave_results", "escape,q", "Back", "Leave the chart, then the filter, then the grid"),
    ),
    within=(APP, LIST),
)
