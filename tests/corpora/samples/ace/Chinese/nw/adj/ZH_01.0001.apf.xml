<?xml version="1.0"?>
<!DOCTYPE source_file SYSTEM "apf.v5.1.1.dtd">
<source_file URI="ZH_01.0001.sgm" SOURCE="newswire" TYPE="text" ENCODING="UTF-8">
<document DOCID="ZH_01.0001">
  <event ID="ZH_01.0001-EV1" TYPE="Conflict" SUBTYPE="Attack" MODALITY="Asserted" POLARITY="Positive" GENERICITY="Specific" TENSE="Past">
    <event_mention ID="ZH_01.0001-EV1-1">
      <extent><charseq START="31" END="31">打</charseq></extent>
      <anchor>
        <charseq START="31" END="31">打</charseq>
      </anchor>
    </event_mention>
  </event>
  <event ID="ZH_01.0001-EV2" TYPE="Life" SUBTYPE="Die" MODALITY="Asserted" POLARITY="Positive" GENERICITY="Specific" TENSE="Past">
    <event_mention ID="ZH_01.0001-EV2-1">
      <extent><charseq START="32" END="32">死</charseq></extent>
      <anchor>
        <charseq START="32" END="32">死</charseq>
      </anchor>
    </event_mention>
  </event>
  <event ID="ZH_01.0001-EV3" TYPE="Conflict" SUBTYPE="Attack" MODALITY="Asserted" POLARITY="Positive" GENERICITY="Specific" TENSE="Past">
    <event_mention ID="ZH_01.0001-EV3-1">
      <extent><charseq START="37" END="39">袭
击</charseq></extent>
      <anchor>
        <charseq START="37" END="39">袭
击</charseq>
      </anchor>
    </event_mention>
  </event>
</document>
</source_file>
