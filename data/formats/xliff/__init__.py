"""XLIFF 1.2 and 2, as the standard has them and as Trados, memoQ, Phrase, Xcode and Angular write them."""
