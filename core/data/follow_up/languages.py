"""The commonest words for an event and its time in other languages, for when values cannot tell."""

from core.wording import fold, words_in

# None that is also common in English names, as "tot" and "dias" are.
_WORDS = {
    "death": "verstorben gestorben tod décès deces décédé decede muerte fallecido exitus óbito "
    "obito morte decesso deceduto overleden zgon смерть 死亡",
    "event": "ereignis événement evenement evento событие 结局",
    "follow up": "beobachtungsdauer beobachtungszeit nachbeobachtung nachbeobachtungszeit suivi "
    "recul seguimiento seguimento acompanhamento 随访时间 観察期間",
    "survival time": "überlebenszeit ueberlebenszeit survie supervivencia sobrevida "
    "sopravvivenza overleving выживаемость 生存时间 生存期間",
    "time": "zeit durée duree aika tiempo duración tijd czas время",
    "age": "alter edad idade leeftijd wiek возраст 年龄 年齢",
    "days": "tage jours días giorni dagen",
    "months": "monate mois meses mesi maanden",
    "years": "jahre années años anos anni jaren",
}
_ENGLISH = {fold(word): english for english, words in _WORDS.items() for word in words.split()}


def in_english(name: str) -> str:
    """A column's name as lower-case words, with those above translated."""
    return " ".join(_ENGLISH.get(fold(word), word) for word in words_in(name).split())
