"""What other languages call a password or a key."""

import re

PASSWORD = (
    "passwort|kennwort|wachtwoord|mot[ _-]?de[ _-]?passe|contrase[ñn]i?a|l[öo]senord|adgangskode|passord|salasana"
    "|has[łl]o|jelsz[óo]|lozinka|şifre|пароль|密码|密碼|口令|パスワード|비밀번호"
)
"""Each may also end a longer word, as in `Datenbankpasswort`."""


def _apart(words: str) -> str:
    """Not within a longer word, as `senha` is in `resenha`."""
    return rf"(?-i:(?<![^\W\d_])|(?=[A-Z]))(?:{words})(?-i:(?![a-z]))"


_ENGLISH = re.compile(
    rf"(?P<password>{PASSWORD}|{_apart('senha|passe|heslo|sifre|sandi')})"
    rf"|(?P<secret>{_apart('geheimnis|secreto|segredo|segreto|секрет')})"
    rf"|(?P<token>токен|令牌|トークン|토큰|{_apart('jeton')})"
    rf"|(?P<key>schl(?:ü|ue)ssel|sleutel|ключ|密钥|{_apart('clave|chave|chiave|cl[ée]')})",
    re.IGNORECASE,
)


def in_english(name: str) -> str:
    """`dbPasswort` is `db password `."""
    return _ENGLISH.sub(lambda word: f" {word.lastgroup} ", name)
