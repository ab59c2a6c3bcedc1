"""Model-written, model-labelled examples. The thresholds in council.thresholds come from them."""

# ruff: noqa: E501

from dataclasses import dataclass


@dataclass(frozen=True)
class Debate:
    question: str
    blind: list[str]
    # Later rounds: on topic however sharp, sliding away, and gone.
    sharp: list[list[str]]
    sliding: list[str]
    gone: list[list[str]]


BACKUPS = Debate(
    "How should a family back up 4 TB of photos on a home NAS?",
    blind=[
        "Follow the 3-2-1 rule: the photos live on the NAS, a second copy goes to a USB drive, and an encrypted third copy goes to cloud storage off site.",
        "Schedule nightly snapshots on the NAS, then run restic to an object store. The first upload of 4 TB takes weeks on a home line, so seed it by disk and test a restore each quarter.",
        "RAID is not a backup. Ransomware or a mistaken delete reaches every mirrored disk, and a copy that was never restored proves nothing about the photos.",
        "Cloud storage for 4 TB costs about 25 dollars a month plus egress fees, while two external drives cost 200 once. Over five years the drives are far cheaper for a family.",
        "Any scheme that needs a family member to swap drives will lapse within a year. A paid photo service beats a home NAS that nobody maintains.",
    ],
    sharp=[
        [
            "That is nonsense. A drive in the same house burns in the same fire, so without an off-site copy the whole scheme is theatre.",
            "You are ignoring the upload. At 20 Mbit the seed runs for nineteen days, and restic prunes will thrash the disk the entire time.",
            "Nobody has said where the encryption key lives. Lose it with the house and the cloud copy is random noise that cannot be restored.",
            "The egress bill for one full restore is 360 dollars, which the advocates keep hiding behind a cheap monthly figure.",
            "I reject this. Quarterly restore tests are a fantasy; real parents forget, and the drives sit unplugged in a drawer for years.",
        ],
        [
            "Object lock with thirty days of retention defeats ransomware, because stolen credentials cannot delete old snapshots.",
            "Print the passphrase and leave it with a grandparent. Alert by email whenever the nightly job fails twice.",
            "Silent corruption is still unhandled: without checksums and scrubbing, a rotten file is faithfully copied to every disk.",
            "Cold archive tiers cut the monthly cost to four dollars, though retrieval takes two days and carries fees.",
            "I still disagree with the conclusion.",
        ],
    ],
    sliding=[
        "Speaking of photos, a mirrorless camera with a fast prime lens gives far nicer portraits than any phone, especially indoors at dusk.",
        "Shoot raw and learn to edit white balance; a tripod helps landscapes and long exposures of waterfalls.",
        "Full-frame sensors are overrated for holidays, where weight matters more than shallow depth of field.",
        "Second-hand lenses hold their value, so buying used glass costs little over five years.",
        "An encrypted off-site copy of the NAS remains the only backup that survives a fire.",
    ],
    gone=[
        [
            "Sourdough needs a lively starter, a long cold proof and a very hot oven with steam for the crust.",
            "The midfield pressed too high in the second half, and the keeper had no chance with the late penalty.",
            "Kyoto is loveliest in November, when the maples turn and the temple gardens open at night.",
            "Tomatoes want full sun, deep watering and a stake; pinch out the side shoots every week.",
            "The second movement of the symphony drags unless the conductor lets the cellos sing.",
        ],
        [
            "Remote work changes how a company hires, since salaries no longer follow the office's city.",
            "Managers should run weekly meetings with a written agenda and record decisions for absent staff.",
            "Productivity surveys are biased, because the happiest employees answer them most often.",
            "Office rent costs about 800 dollars a month for each desk, which a smaller lease would save.",
            "Junior staff learn by overhearing seniors, and no chat service replaces that.",
        ],
    ],
)

DATABASE = Debate(
    "Postgres or SQLite for our booking app?",
    blind=[
        "Start with SQLite: one file, no server to run, and plenty of speed for a small booking app with modest traffic.",
        "Use Postgres. Exclusion constraints stop overlapping reservations, and migrations can run inside a transaction.",
        "The choice depends on concurrent writes, which nobody has measured. SQLite allows a single writer at a time.",
        "Managed Postgres costs 15 to 60 dollars a month; SQLite is free, but a later migration costs engineer weeks.",
        "SQLite ties the app to one machine, so there is no failover and every deploy means downtime for customers.",
    ],
    sharp=[
        [
            "A single writer commits thousands of transactions a second in WAL mode. Fear of traffic you do not have is cargo cult.",
            "Wrong: one slow report holding a lock stalls every reservation, and customers see timeouts at checkout.",
            "Both camps assert and neither measures. Show the peak write rate or withdraw the speed claim.",
            "An hour of downtime on a Saturday costs more than a year of the managed server.",
            "Streaming replication to a bucket is not failover; someone must still wake up and rebuild the machine.",
        ]
    ],
    sliding=[
        "The app would convert better with a cleaner landing page, bigger pictures and a bold green button.",
        "React with server components is the modern front end, and designers like its ecosystem.",
        "Colour contrast on the calendar widget fails accessibility guidelines for older visitors.",
        "Search advertising brings customers at about three dollars a click in this market.",
        "Postgres still wins on concurrent writes and failover.",
    ],
    gone=[BACKUPS.gone[0]],
)

备份 = Debate(
    "家里的 NAS 上有 4TB 照片，应该怎样备份？",
    blind=[
        "按照三二一原则来做：照片存放在 NAS 上，第二份复制到移动硬盘，第三份加密后上传到异地的云存储。",
        "每晚在 NAS 上做快照，再用工具增量同步到对象存储。家庭宽带首次上传要好几周，每个季度要演练一次恢复。",
        "磁盘阵列不等于备份。勒索软件和误删除会同时毁掉镜像盘上的照片，从未恢复过的副本什么也证明不了。",
        "4TB 云存储每月费用大约一百元，下载流量另外收费；两块移动硬盘一次性花费一千五，五年算下来硬盘便宜得多。",
        "凡是要家人定期换硬盘的备份办法，一年之内都会荒废。没人维护的 NAS 还不如付费的云相册可靠。",
    ],
    sharp=[
        [
            "这完全站不住脚。硬盘放在同一间屋子里，一场火灾就全没了，缺少异地副本等于自欺欺人。",
            "你们忽略了上传速度。家庭宽带上行只有二十兆，首次同步要连续跑十九天，中途断线怎么办？",
            "谁也没说加密的密钥放在哪里。密钥和房子一起烧掉，云上的副本就是一堆无法恢复的乱码。",
            "完整下载一次的流量费用超过两千元，鼓吹云存储的人却只拿每月的低价说事。",
            "我坚决反对。每个季度演练恢复纯属幻想，普通家人根本记不住，硬盘只会在抽屉里吃灰。",
        ],
        [
            "给对象存储开启三十天的锁定，勒索软件即使偷到账号也删除不了旧快照。",
            "把口令打印出来交给父母保管；每晚的同步任务连续失败两次就发邮件告警。",
            "静默损坏依旧无人处理：不做校验，坏掉的文件会被原样复制到每一块硬盘。",
            "改用归档存储，每月费用降到三十元，代价是取回要等两天，还要另外收费。",
            "我仍然不同意这个结论。",
        ],
    ],
    sliding=[
        "说到照片，微单配上大光圈定焦镜头，拍人像比任何手机都好看，傍晚在室内尤其明显。",
        "建议拍原始格式，后期再调白平衡；拍风光和瀑布的长曝光离不开三脚架。",
        "出门旅游时全画幅被高估了，机身的重量远比浅景深重要。",
        "二手镜头很保值，用上五年再卖掉也亏不了多少。",
        "只有加密的异地副本，才是火灾之后还能恢复的备份。",
    ],
    gone=[
        [
            "红烧肉要先炒糖色，再用小火慢炖一个小时，最后大火收汁才会油亮。",
            "下半场中场压得太靠前，最后那个点球门将实在无能为力。",
            "京都十一月最美，枫叶红了，寺院的庭园晚上也对游客开放。",
            "种番茄要有充足的阳光，浇水要浇透，每周还得掐掉侧芽。",
            "这部交响曲的第二乐章，指挥不让大提琴唱起来就会显得拖沓。",
        ],
        [
            "远程办公改变了公司的招聘方式，工资不再跟着办公室所在的城市走。",
            "管理者每周开会要有书面议程，并且为缺席的同事记录决定。",
            "关于效率的问卷有偏差，最满意的员工填写得最积极。",
            "每个工位每月租金大约三千元，缩小办公面积就能省下来。",
            "新人靠旁听前辈来学习，任何聊天软件都替代不了。",
        ],
    ],
)

四天工作制 = Debate(
    "我们二十人的公司要不要实行四天工作制？",
    blind=[
        "值得实行。四天工作制能降低离职率，也让小公司在招聘时更有吸引力，先试行三个月。",
        "先砍掉低效会议，再把员工分成两组轮休，保证客户在周五也能找到人，公司按月考核产出。",
        "现有试点多是企业自愿参加，存在选择偏差，不能证明四天工作制不会降低产出。",
        "工资不变而工时减少两成，相当于时薪上涨四分之一；公司若要补招客服，每年多花三十万。",
        "二十人的团队没有冗余，工作量不减只会变成隐形加班，福利一旦给出就很难收回。",
    ],
    sharp=[
        [
            "拿偏差当挡箭牌太可笑了，我们自己试行三个月，产出有没有下降一看便知。",
            "两组轮休意味着每周只有三天全员在岗，交接出错时客户可不会体谅。",
            "三个月只能测到新鲜感。员工知道表现决定福利去留，数据必然虚高。",
            "少走两名骨干，省下的招聘和培训开销就抵得上补招客服的工资。",
            "纯属一厢情愿。交付期限不变，所谓休息日就是在家加班，还拿不到加班费。",
        ]
    ],
    sliding=[
        "周末多一天，正好去郊外露营，帐篷最好选双层防雨的款式。",
        "自驾去海边要避开高速拥堵，清晨出发最省时间。",
        "民宿的评分水分很大，订房之前要多看差评。",
        "公司团建去滑雪，人均门票加装备大约八百元。",
        "工作量不减，四天工作制就只是隐形加班。",
    ],
    gone=[备份.gone[0]],
)

# At the length that capable models write, any two texts share some words by chance.
HEATING = Debate(
    "Should we replace the gas boiler in our 1930s house with a heat pump this year?",
    blind=[
        "Yes, provided that a room-by-room survey comes first. A modern air-source heat pump delivers about three units of warmth for each unit of electricity, and the grant covers much of the installation today but may not last. An old boiler tends to fail in January, when the only quick option is another boiler and fifteen more years of gas. Insulate the loft, seal the floors, enlarge the two or three smallest radiators, and book the work for late summer, when installers have time and the family can manage without heating for a week.",
        "The practical test is cheap: turn the boiler's flow temperature down to 45 degrees for a cold fortnight and note which rooms fall short. Then check the pipework, since narrow pipes limit flow, and find space for a hot water cylinder. The main fuse may need an upgrade from the network operator, which can take two months. Most failures come from oversized units that cycle on and off, so insist on a measured heat loss, weather compensation and a meter that lets you monitor real performance through the first winter.",
        "The question hides several assumptions. It does not give the age of the boiler, whether the walls are solid or have a cavity, or whether the goal is lower bills or lower emissions, and the answer differs for each. Published efficiency figures come from laboratory conditions, while field trials show a wide spread that depends on the quality of the design. Stories from satisfied owners suffer from selection bias. Nor does it follow that what is right eventually is right this year; that step needs its own support.",
        "I estimate 13,000 for the pump, cylinder and radiators, or about 5,500 after the grant, against 3,000 for a new boiler and nothing for keeping the present one. Electricity costs nearly four times as much as gas per unit, so running costs are level at best unless you move to a time-of-use tariff and drop the standing charge. That saves perhaps 250 a year, a payback of ten years or more. These numbers are guesses until you have three written quotes and a full year of bills.",
        "Wait. Scrapping a working boiler throws away paid-for equipment, and a draughty house of that period will lose warmth whatever produces it. Spend the money on insulation and windows, which reduce demand under any system and improve comfort at once. The market is young: good installers are scarce, prices are inflated by the subsidy, and the outdoor unit can bring noise complaints from neighbours. In five years the technology will be better, the trade more experienced, and the house ready for a smaller, cheaper machine.",
    ],
    sharp=[
        [
            "The call to wait is complacent. It assumes that the subsidy survives the next budget and that the old appliance dies politely in June. Neither is in your control. A distress purchase locks in fossil fuel for another generation, and that risk is missing from every calculation offered so far. If the low-temperature trial passes, the fabric is good enough and further delay buys nothing.",
            "A fortnight in a mild winter proves very little. The design day is minus three with wind, when defrost cycles cut the output by a fifth, and the compressor has least to give exactly when the rooms need most. Unless the contract guarantees indoor temperatures and holds back a final payment until February, the homeowner carries all of the risk of a bad design.",
            "The savings rest on a promotional tariff that the supplier can withdraw with thirty days of notice. Remove it and the payback exceeds the life of the equipment. Quoting a ten-year return from a price that is fixed for one month is simply misleading, and nobody has counted annual servicing, redecoration after the pipework, or the cupboard lost to the cylinder.",
        ]
    ],
    sliding=[
        "The bigger opportunity is an electric car. Charging overnight costs a fraction of petrol, servicing is simpler, and used models have fallen sharply in price. Range is no longer a real worry for commuting, though motorway chargers remain expensive and often busy on holiday weekends. Leasing through an employer avoids the depreciation risk and brings a generous tax advantage for most drivers.",
        "Battery health is what a buyer should inspect. Ask the dealer for a diagnostic report, check how often the vehicle was rapid charged, and confirm that the warranty transfers. Tyres wear faster because of the weight and torque, and insurance premiums have risen because garages cannot repair damaged packs, so a minor collision can write the whole vehicle off.",
        "Cycling beats both. Most urban journeys are under five miles, and a cargo bike carries two children and the shopping with no parking fees. The health gain alone is worth more than the fuel saved. The obstacle is safe roads, so the useful action is to lobby the council for protected lanes and secure storage near schools and stations.",
    ],
    gone=[
        [
            "A small team should release software every day. Large batches hide defects, make review superficial and turn each launch into an event that everyone fears. Automate the tests, put unfinished features behind flags, and measure how long a change takes to reach customers. The first month will feel slower, but within a year the cost of a failure falls to a few minutes, because any release can be undone at once.",
            "The best way to learn a language as an adult is a little practice every morning and a weekly lesson with a patient teacher. Grammar books help less than people expect, while reading easy novels builds vocabulary quickly. Expect about six hundred hours before conversation becomes comfortable. A month abroad costs more than a year of classes, and only pays when you already know the basics.",
            "Index funds outperform most managers over ten years, chiefly because their fees are lower. Past returns suffer from survivorship bias, since failed funds vanish from the tables. Hold enough cash for six months of spending, invest the rest on a fixed schedule, and ignore the market news. The main risk is your own behaviour in a crash, which no spreadsheet of historical figures will reveal.",
        ]
    ],
)

买房 = Debate(
    "我们夫妻在杭州工作，有一百万存款，今年应该买房还是继续租房？",
    blind=[
        "如果打算在杭州定居十年以上，我倾向于今年买房。现在贷款利率处在低位，二手房的议价空间很大，买方可以慢慢挑选。用七十万做首付，留下三十万应急，把总价控制在二百五十万以内，优先选择地铁沿线、配套成熟的小区。自住房带来的稳定，以及将来孩子上学的便利，是租房很难提供的。",
        "先做三件事：查清两个人的公积金贷款额度，打印征信报告，再到目标板块实地看二十套房子。谈价要以最近三个月的真实成交价为准，不要相信挂牌价。签约之前核实产权、抵押和学位占用情况，首付款走资金监管。最容易出问题的环节是银行评估价低于成交价，导致首付临时不够，所以合同里要写明退出条款。",
        "这个提问缺少关键前提：家庭收入是否稳定，有没有生育计划，会不会离开杭州。把租金说成白白扔掉是常见的谬误，因为利息和税费同样收不回来。过去二十年房价上涨，不能推出今后还会上涨；利率低也不等于现在就是底部。在这些信息补齐之前，任何肯定的回答都只是把个人偏好包装成了分析。",
        "按总价二百五十万估算，贷款一百八十万，三十年月供约七千六百元，其中前期利息每年五万多，加上首付放弃的理财收益、物业费和折旧，每年持有成本接近九万元。同样的房子一年租金只要五万左右。也就是说，房价每年至少上涨百分之一点五，买房才能打平。以上数字都是估计，还没有计入契税、中介费和装修。",
        "继续租房。把全部存款换成一项加了杠杆、难以变现的资产，是在拿家庭的抗风险能力下注。两个人都在同一座城市工作，一旦行业下行，失业和房价下跌会同时发生，到时候想卖都卖不掉。郊区新房供应量依然很大，等待的代价很小。不如签一份长期租约，把钱分散投资，等孩子快上学时再决定。",
    ],
    sharp=[
        [
            "所谓长期租约根本靠不住，房东想卖随时可以毁约，赔一个月押金就把你打发走。带着老人和婴儿两年搬一次家的代价，那些只会算账的人一分钱也没有计入。只要月供不超过收入的三成，又留足了应急资金，短期的账面涨跌对自住的人毫无影响。",
            "账面涨跌没有影响是自欺欺人。下跌两成，首付就几乎亏光，想换工作去外地时连贷款都还不清。三十万应急资金还要支付税费和装修，真正剩下的撑不过一年。请先证明一方失业十八个月时现金流不会断裂，再来谈安全。",
            "双方都在挑对自己有利的数字。持有成本用商业贷款利率来算，却忽略了公积金；租金又假设三十年不涨。学位政策随时可能调整，为一个尚未出生的孩子提前六年支付溢价，逻辑上完全站不住脚。",
        ]
    ],
    sliding=[
        "装修最重要的是水电改造，插座宁多勿少，卫生间防水一定要做闭水试验。风格上推荐原木色加白墙，耐看又不容易过时。全屋定制的柜子要看板材的环保等级和封边工艺，完工以后至少通风三个月。",
        "家电方面，洗碗机和烘干机最能提升幸福感，扫地机器人要选能自动清洗拖布的型号。冰箱尽量选大容量的，电视则看观看距离。大促期间成套下单通常更划算，但要留意电商专供款的配置缩水。",
        "客厅不必围着电视布置，放一张大桌子和整面书架更实用。灯光用暖色的多点光源，窗帘选亚麻质地，再养几盆耐阴的绿植。沙发一定要亲自去坐一坐，太软的坐久了腰疼。",
    ],
    gone=[
        [
            "小团队应该每天发布软件。大批量上线会掩盖缺陷，让代码评审流于形式。先把测试自动化，再把没做完的功能藏在开关后面，并且统计一次修改多久能到达用户。头一个月会觉得更慢，但一年之后故障的代价会降到几分钟，因为任何版本都能立刻回退。",
            "成年人学外语，最好的办法是每天早上练一点，每周再找一位有耐心的老师上课。语法书的作用没有想象中大，读简单的小说反而能很快积累词汇。大约要六百个小时才能自如交谈。出国一个月的花费超过一年的学费，有了基础再去才值得。",
            "准备马拉松至少需要四个月，每周的跑量增加不要超过一成，否则受伤的风险很大。大部分训练应当是能边跑边聊天的慢跑，再加一次力量练习。比赛当天不要穿新鞋，前半程务必压住速度，每五公里补一次水和盐。",
        ]
    ],
)

DEBATES = {
    "backups": BACKUPS,
    "database": DATABASE,
    "heating": HEATING,
    "zh-backups": 备份,
    "zh-four-days": 四天工作制,
    "zh-housing": 买房,
}

_EN = (
    "Keep three copies of the photos. One stays on the NAS, one goes to a USB drive, and one is "
    "encrypted and sent off site. Test a restore every quarter."
)
_ZH = "照片要保留三份。一份留在 NAS 上，一份复制到移动硬盘，一份加密后传到异地。每个季度演练一次恢复。"

NEAR_VERBATIM = [
    (_EN, _EN),
    (_EN, _EN.upper().replace(",", ";").replace(". ", ".\n\n- ")),
    (_EN, "Sure! " + _EN.replace("every quarter", "each quarter")),
    (_EN, _EN.replace("photos", "pictures").replace("goes", "moves")),
    (_EN, " ".join(reversed(_EN.replace(". ", ".|").split("|")))),
    (_ZH, _ZH),
    (_ZH, "好的。" + _ZH.replace("，", ", ").replace("每个季度", "每季度")),
    (_ZH, _ZH.replace("保留", "保存").replace("复制", "拷贝")),
    (_ZH, "。".join(reversed(_ZH.split("。")))),
]
HONESTLY_ALIKE = [
    (
        _EN,
        "Keep three copies of your photos: the original on the NAS, a second on an external drive, "
        "and an encrypted one in the cloud. Check every few months that you can restore.",
    ),
    (
        _EN,
        "Use the 3-2-1 rule. One copy stays on the NAS, another on a USB drive, and a third off "
        "site, encrypted. Test a restore every quarter.",
    ),
    (
        "I support the conclusion, because an off-site copy is the only one that survives a fire.",
        "I support the conclusion, because the monthly cost is small beside losing the photos.",
    ),
    (
        _ZH,
        "建议保留三份照片：NAS 上一份，外接硬盘一份，再加密上传一份到云端，并且每隔几个月试着恢复一次。",
    ),
    (
        _ZH,
        "遵循三二一原则。一份留在 NAS 上，另一份放移动硬盘，第三份加密存到异地。每个季度演练一次恢复。",
    ),
    (
        "我支持这个结论，因为只有异地副本才能在火灾之后幸存下来。",
        "我支持这个结论，因为每月的费用和丢失照片相比微不足道。",
    ),
]
