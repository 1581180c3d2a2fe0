# Three keywords and a description for each of MINION's types, in the form of `ingest.types`. They are model-written.
Start-Org: {keywords: [found, establish, launch], description: A company or other organisation is created.}
Attack: {keywords: [attack, war, bombing], description: A violent physical act harms people or damages things.}
Demonstrate: {keywords: [protest, demonstration, riot], description: People gather in public to protest or make demands.}
Meet: {keywords: [meet, meeting, summit], description: People come together in one place to talk.}
Phone-Write: {keywords: [phone call, letter, email], description: People communicate by telephone or in writing.}
Arrest-Jail: {keywords: [arrest, jail, imprison], description: The authorities take a person into custody.}
Be-Born: {keywords: [born, birth, childbirth], description: A person is born.}
Die: {keywords: [die, kill, death], description: A person dies or is killed.}
Divorce: {keywords: [divorce, divorced, annulment], description: A marriage is officially ended.}
Injure: {keywords: [injure, wounded, injury], description: A person is physically harmed.}
Marry: {keywords: [marry, marriage, wedding], description: Two people get married.}
Transport: {keywords: [travel, move, arrive], description: People or goods go from one place to another.}
End-Position: {keywords: [resign, retire, dismiss], description: A person leaves a job or an office.}
Start-Position: {keywords: [appoint, hire, elect], description: A person starts a job or takes office.}
Transfer-Money: {keywords: [pay, donate, loan], description: "Money is given, paid or lent."}
Transfer-Ownership: {keywords: [buy, sell, acquire], description: "Property or a company is bought, sold or handed over."}
