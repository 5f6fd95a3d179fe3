from sklearn.feature_extraction.text import CountVectorizer

vectorizer = CountVectorizer().fit(["the cat sat", "the dog sat down"])
print("words", list(vectorizer.get_feature_names()))
