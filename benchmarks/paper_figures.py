"""The figures printed in Lee, Hart, Richens and Johri (2019), arXiv:1910.10174."""

# Percent right. Tables 1 and 2 run by experiment, under normal, uniform and exponential noise.
ACCURACY: dict[str, dict[str, tuple[float, ...]]] = {
    "table1": {
        "mod_igci": (100, 99, 100, 100, 100, 100, 100, 99, 98, 99, 100, 96, 99, 98, 99, 29, 57, 99),
        "mod_kcdc": (
            99, 100, 98, 99, 100, 98, 100, 100, 100, 100, 99, 100, 98, 98, 98, 100, 97, 99,
        ),
    },
    "table2": {
        "mod_igci": (99, 96, 99, 100, 100, 100, 98, 96, 97, 96, 96, 97, 95, 100, 94, 94, 96, 93),
        "mod_kcdc": (96, 95, 97, 98, 95, 96, 94, 99, 95, 95, 96, 96, 97, 100, 95, 96, 95, 96),
    },
    "table3": {"mod_igci": (95, 91, 95, 91), "mod_kcdc": (93, 89, 90, 91)},
}  # fmt: skip

# Percent that fitted, and percent of those that were right. CAN fitted in no other cell.
CAN = {
    "table1/1/normal": (50, 40),
    "table1/1/uniform": (90, 33),
    "table1/1/exponential": (70, 57),
    "table1/2/normal": (70, 43),
    "table1/2/uniform": (30, 66),
    "table1/2/exponential": (50, 50),
    "table2/2/normal": (50, 80),
    "table2/2/uniform": (30, 66),
    "table2/2/exponential": (10, 100),
}

# modIGCI's percent right. The text gives the numbers for λ = 1 only.
FIGURE_3 = {"figure3/directed 1/normal": 46, "figure3/common 1/normal": 62}

# The structure that the paper states, and each method's mean(Δ) and var(Δ).
REAL = {
    "NLSchools": ("a_causes_b", {"mod_igci": (0.022, 5.4e-7), "mod_kcdc": (0.933, 0.007)}),
    "Breast cancer": ("common_cause", {"mod_igci": (0.308, 0.062), "mod_kcdc": (0.491, 0.081)}),
    "Auto MPG": ("common_cause", {"mod_igci": (0.124, 0.00062), "mod_kcdc": (0.639, 0.086)}),
}
