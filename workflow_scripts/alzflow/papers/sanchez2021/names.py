"""What the models are called in the result files."""

MODEL = "GA-SVM"
BLIND_TEST = "GA-SVM, blind test"
METRICS = ("balanced_accuracy", "specificity", "sensitivity", "accuracy")
