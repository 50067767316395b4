"""The tables and figures of a run. Every start of Snakemake imports this: keep it light."""

TABLES = tuple(f"table{number}" for number in range(1, 7))
FIGURES = (
    *("figure2", "figure3", "figure3_swap", "figure5", "figure6", "figure7"),
    *("thresholds", "systems", "structure"),
)
