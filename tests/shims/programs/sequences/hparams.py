"""The text form of contrib.training.HParams."""

from tensorflow.contrib.training import parse_values

TYPES = {"rate": float, "units": int, "name": str, "on": bool}
for text in [
    "rate=1e-1, units=[3, 4],name=a b,on=0",
    "units[2]=8,units[ 0 ]=1,other=3",
    "units[1]=2,units[1]=3",
    "units=1,units[1]=3",
    "units[1]=2,units=3",
    "units[1]=[2]",
    "units=1.5",
    "units",
]:
    try:
        print(sorted(parse_values(text, TYPES, ignore_unknown=True).items()))
    except ValueError:
        print(text, "is refused")
