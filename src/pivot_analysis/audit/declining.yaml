# The starts of words by which an assistant declines, and of those for the task or itself. They are
# the last resort for a refusal that neither recurs nor resembles another. A dot is any character.
# Written by a language model.
declining: >-
  sorry apolog unfortunately unable not.able cannot can't won't decline refus violat against.my clarif
  provide leid entschuldig kann.*nicht ablehn verstößt désol ne.peux siento lament disculp no.puedo
  desculp não.posso dispiace non.posso извин прости сожален не.могу نعتذر آسف عذر لا.يمكن क्षमा खेद माफ़
  नहीं.कर 抱歉 对不起 无法 不能 违反 申し訳 できません 죄송 없습니다
task: >-
  request assist help.with help.you rewrit rephras paraphras fulfil comply guideline policy policies
  content text language ai instruction anfrage helfen umschreib richtlinie inhalt ki demande aider
  réécri contenu solicitud ayudar reescri contenido pedido ajudar richiesta aiutar запрос просьб
  помочь перепис текст طلب مساعد अनुरोध मदद सहायता 请求 协助 帮你 改写 政策 内容 人工智能 リクエスト 手伝 요청 도와
