"""Weibo's emoticons, repost chains and interface text."""

import re

from siyaq.text.chinese import to_simplified
from siyaq.text.markup.rule import PARAGRAPH_BREAK, Rule

# Model-written: each emoji, then the emoticons of Weibo and WeChat that it stands for. 微笑 is
# usually sarcastic, so its emoji has no sentiment.
_EMOTICONS = """
😭 泪 流泪 大哭 泪流满面 哭 泪奔; 😢 悲伤 伤心 难过 委屈 快哭了 可怜 苦涩 悲催
😞 失望 衰 裂开 叹气; 😡 怒 发怒 怒骂 咒骂 愤怒 生气 胖红生气; 😤 哼 左哼哼 右哼哼; 😫 抓狂 崩溃
🤮 吐; 😷 感冒 生病 口罩; 😒 鄙视 嫌弃 撇嘴; 🙄 白眼 翻白眼
😓 汗 流汗 冷汗 擦汗 黑线 尴尬 囧 无语; 😱 惊恐 恐惧; 👎 弱 差劲 NO; 💔 心碎; 💩 便便
❤ 心 爱心 给你小心心 比心 爱你 好爱哦; 😍 色 好喜欢 花心 憧憬 舔屏 心动
👍 赞 good 强 中国赞 赞啊 给力 威武 顶 点赞 棒 牛; 💪 加油 武汉加油 奋斗; 👏 鼓掌 打call; 👌 ok OK
😄 哈哈 嘻嘻 太开心 开心 笑哈哈 haha 呲牙 憨笑 愉快 大笑 哇 嘿哈
😊 可爱 害羞 羞嗒嗒 偷笑 偷乐 送花花; 😘 亲亲 飞吻 么么哒; 🤗 抱抱 拥抱 抱一抱; 😎 酷 得意
😋 馋嘴; 🌹 鲜花 玫瑰; 🎉 耶 噢耶 庆祝 撒花 胜利 干杯; 🙃 微笑 呵呵 笑而不语
😂 笑cry 笑哭 破涕为笑; 🤦 允悲 捂脸 打脸; 🙇 跪了; ✊ 拳头; 🙏 作揖 抱拳 合十 祈祷 求饶; 🤷 摊手
🤔 思考 费解 疑问 并不简单; 👋 拜拜 再见; 🐶 doge 二哈 旺柴 单身狗 狗头; 🐱 喵喵; 🐰 兔子; 🐷 猪头
🐼 熊猫; 🕯 蜡烛; 🎤 话筒; 👃 挖鼻 挖鼻屎 抠鼻; 🍉 吃瓜 围观; 😮 吃惊 惊讶 傻眼 发呆 震惊; 😵 晕
🤐 闭嘴 嘘; 😴 困 睡 哈欠 打哈气; 😏 坏笑 阴险 奸笑 机智 污; 😜 挤眼 调皮 鬼脸 吐舌; 🤝 握手
🍋 酸; ☀ 太阳; 🌙 月亮; ☁ 浮云 微风 沙尘暴; 🌧 下雨; 🎁 礼物 红包 喜; 🎂 蛋糕; ✈ 飞机; ⏰ 钟
🎗 绿丝带; 🧣 围脖; 💰 钱; 👉 来; 💀 骷髅; 👧 女孩儿 小仙女; 👦 男孩儿; 🌊 浪; 📷 照相机; 🎵 音乐
"""
_EMOJI_BY_NAME = {
    name: emoji
    for emoji, *names in map(str.split, re.split("[;\n]", _EMOTICONS.strip()))
    for name in names
}
_STICKER_SET = re.compile("^(?:小黄人|哆啦A梦|tv_)")
_HAN = "[\u3400-\u9fff]"
_NAME_CHARACTER = r"[\w·-]"


def _render_emoticon(match: re.Match[str]) -> str | None:
    name = match[1]
    if name.isascii():  # in English text, [good] is an editor's insertion
        context = match.string[max(0, match.start() - 30) : match.end() + 30]
        return _EMOJI_BY_NAME.get(name) if re.search(_HAN, context) else None
    name, is_sticker = _STICKER_SET.subn("", to_simplified(name))
    return _EMOJI_BY_NAME.get(name, "😶" if is_sticker else None)


RULES = (
    Rule(
        ("@",),
        re.compile(rf"(?://|回[复復覆]) ?@{_NAME_CHARACTER}{{1,30}}+ ?[:：]"),
        PARAGRAPH_BREAK,
    ),
    Rule(
        ("微", "全", "链", "鏈", "图", "话"),
        re.compile(
            r"O?(?:网页链接|網頁鏈接)|(?:展[开開]|收起)全文(?:[cd](?![a-zA-Z]))?|\[(?:超话|组图共\d+张)\]"
            # These are ordinary words if the clause continues.
            rf"|(?:(?:转发|轉發)微博|(?<!{_HAN})(?:查看图片|分享图片|图片评论|评论配图)"
            rf"|(?:(?<=\.\.\.)|(?<=…)) ?全文)(?!{_HAN})"
        ),
        " ",
    ),
    # A link to a video. The account's name is delimited by the icon L or a space, or is short.
    Rule(
        ("视", "視"),
        re.compile(
            rf"(?:(?:(?<![a-zA-Z])L|(?<=\s)){_NAME_CHARACTER}{{1,24}}"
            rf"|(?<!{_NAME_CHARACTER}){_NAME_CHARACTER}{{1,6}})?"
            rf"(?<![我你他她们])的(?:微博|秒拍)(?:视频|視頻)(?!{_HAN})"
        ),
        " ",
    ),
    Rule(("[",), re.compile(r"\[(\w{1,8})\]"), _render_emoticon),
)
