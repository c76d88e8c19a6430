"""Choose the people on whom every method of one task is compared."""

from alzflow.comparison.people import choose_people

run = choose_people
