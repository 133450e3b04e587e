"""Train 100 classifiers, and write each one's mistakes on the examples that none of them has seen.

The data are the Wisconsin diagnostic breast cancer set (Wolberg, Street and Mangasarian), as shipped with scikit-learn.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

MODELS = {
    **{f"logistic alpha={a:.2g}": LogisticRegression(alpha=a, max_iter=1000) for a in np.geomspace(1e3, 0.01, 25)},
    **{f"{k} neighbours": KNeighborsClassifier(k) for k in range(1, 50, 2)},
    **{f"SVM gamma={gamma:.2g}": SVC(gamma=gamma) for gamma in np.geomspace(1e-3, 0.3, 25)},
    **{f"tree {i}": DecisionTreeClassifier(max_depth=1 + i % 5, max_features=5, random_state=i) for i in range(25)},
}

x_train, x_rest, y_train, y_rest = train_test_split(
    *load_breast_cancer(return_X_y=True), train_size=120, random_state=0
)
mistakes = {
    name: make_pipeline(StandardScaler(), model).fit(x_train, y_train).predict(x_rest) != y_rest
    for name, model in MODELS.items()
}
pd.DataFrame(mistakes).astype(int).to_csv(Path(__file__).with_name("models.csv"), index=False)
