<?xml version="1.0"?>
<!DOCTYPE source_file SYSTEM "apf.v5.1.1.dtd">
<source_file URI="AR_01.0001.sgm" SOURCE="newswire" TYPE="text" ENCODING="UTF-8">
<document DOCID="AR_01.0001">
  <event ID="AR_01.0001-EV1" TYPE="Life" SUBTYPE="Die" MODALITY="Asserted" POLARITY="Positive" GENERICITY="Specific" TENSE="Past">
    <event_mention ID="AR_01.0001-EV1-1">
      <extent><charseq START="29" END="31">مات</charseq></extent>
      <anchor>
        <charseq START="29" END="31">مات</charseq>
      </anchor>
    </event_mention>
  </event>
</document>
</source_file>
