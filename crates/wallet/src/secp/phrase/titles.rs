//! The words that people put in a title above a phrase, or in a note below it.

/// Only words that a list has, or starts a word with, need to be here.
const VOCABULARY: &str = "\
    account all any back bank cold coin copy crypto do first hard home hot keep key list lose main \
    master mine mnemonic money never new note old order other page paper phrase private public recover \
    safe save second secret security seed sentence share show sphincs store tell test that the this \
    token twelve twenty vault wallet word \
    antiguo cartera clave copia frase nuevo palabra secreto semilla viejo \
    ancien copie graine nouveau \
    chiave parola segreto seme \
    carteira chave semente velho \
    我 的 旧 舊 新 老 钱 錢 包 助 记 記 词 詞 种 種 子 备 備 份 密 码 碼 恢 复 復 短 语 語 主 账 帳 户 戶";

pub fn is_title_word(word: &str) -> bool {
    VOCABULARY.split(' ').any(|known| known == word)
}
