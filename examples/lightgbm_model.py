"""From a raw table to a short list of columns, and a saved LightGBM model. It needs lightgbm."""

import joblib
from lightgbm import LGBMClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

from skfrank import SelectFewest, with_encoder
from skfrank.datasets import load_credit

X, y = load_credit()
X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y, random_state=0)

model = with_encoder(LGBMClassifier(num_leaves=7, early_stopping_round=20, n_jobs=1))
columns = list(SelectFewest(model, max_drop=0.01).fit(X_train, y_train).get_feature_names_out())
model.fit(X_train[columns], y_train)
joblib.dump((columns, model), "credit_lightgbm.joblib")

columns, model = joblib.load("credit_lightgbm.joblib")
auc = roc_auc_score(y_test, model.predict_proba(X_test[columns])[:, 1])
print(f"Kept {len(columns)} of {X.shape[1]} columns, with a ROC AUC of {auc:.2f}: {columns}")
