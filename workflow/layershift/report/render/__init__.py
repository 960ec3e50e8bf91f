"""Drawing: charts, the page, figure files and the terminal."""
